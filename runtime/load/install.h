/* The install that this copy of liblapse belongs to. */
#ifndef LAPSE_LOAD_INSTALL_H
#define LAPSE_LOAD_INSTALL_H

#include <stdbool.h>

/* The folder "lapse" beside liblapse.so. */
const char *install_tools_directory(void);
/* Whether this copy came from liblapse.a, and so is part of a program or of another library. */
bool install_is_static(void);

#endif
