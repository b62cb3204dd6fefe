/* Finds the run of a program that another recorded program has started, by fork, system or exec. */
#ifndef LAPSE_FORMAT_ANCESTORS_H
#define LAPSE_FORMAT_ANCESTORS_H

#include "format/spool_format.h"

/* Takes the run and rank of the nearest process, from this one upwards, that has a spool in
 * `directory`. The folder is never listed. The host, pid_space and pid must be set. */
bool ancestors_give_run(struct identity *identity, const char *directory);

#endif
