/* What the calling thread was doing when it got here. These unwind its stack, which takes
 * microseconds, and see only as far as the frames have unwind tables. */
#ifndef LAPSE_SUPPORT_CALL_STACK_H
#define LAPSE_SUPPORT_CALL_STACK_H

#include <stdbool.h>

bool call_stack_has_signal_handler(void);
/* Whether a signal handler has interrupted malloc or its kin, or code that lies close to them. */
bool call_stack_is_in_malloc(void);
/* Whether an earlier call into this library is still under way, beneath a signal handler or other
 * code. After a jump out of such a call it is not. */
bool call_stack_has_earlier_call(void);

#endif
