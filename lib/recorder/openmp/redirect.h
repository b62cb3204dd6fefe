/* Points the program's imports of the calls that start an OpenMP team at the wrappers in teams.h.
 * Unlike interposing, this needs no LD_PRELOAD, and leaves a second OpenMP runtime alone. */
#ifndef LAPSE_RECORDER_OPENMP_REDIRECT_H
#define LAPSE_RECORDER_OPENMP_REDIRECT_H

/* In every object that is loaded by now. It calls the loader, so hold no lock. */
void redirect_team_calls(void);

#endif
