/* What the calling thread was doing when it got here. These unwind its stack, which takes
 * microseconds, and see only as far as the frames have unwind tables. */
#ifndef LAPSE_SUPPORT_CALL_STACK_H
#define LAPSE_SUPPORT_CALL_STACK_H

#include <stdbool.h>

/* Whether a signal handler may have interrupted malloc or its kin: code that lies close to them, or
 * any code if the allocator is not glibc's. */
bool call_stack_is_in_malloc(void);
bool call_stack_is_in_handler(void);
/* Whether an earlier call into this library is still under way, beneath a signal handler or other
 * code. After a jump out of such a call it is not. */
bool call_stack_has_earlier_call(void);

#endif
