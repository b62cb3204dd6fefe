/* Memory from the system: a signal handler may ask for it, and what is never touched costs nothing.
 */
#ifndef LAPSE_DISPATCH_PAGES_H
#define LAPSE_DISPATCH_PAGES_H

#include <stddef.h>

/* Zeroed, and never given back. NULL if memory ran out. */
void *pages_map(size_t size);

#endif
