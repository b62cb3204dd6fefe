/* Wrappers of the calls that start an OpenMP team. Each worker's regions and samples then lie under
 * the node that was open where the team was started. */
#ifndef LAPSE_RECORDER_OPENMP_TEAMS_H
#define LAPSE_RECORDER_OPENMP_TEAMS_H

#include "support/compiler.h"

#include <stdint.h>

typedef void any_function(void);

struct team_call {
    const char *name;
    any_function *wrapper;
    any_function *real; /* the runtime's; set before the wrapper is first used */
};

/* Ends with a NULL name. */
extern HIDDEN struct team_call team_calls[];
/* The wrapper of LLVM's __kmpc_fork_call needs that runtime's __kmp_invoke_microtask here. */
extern HIDDEN any_function *team_invoke_microtask;

/* The node of the calling thread's last team, for a thread that makes its first event. */
uint32_t team_node(void);

#endif
