/* A program that runs one of its scenarios: PROGRAM NAME NUMBER. */
#ifndef LAPSE_TESTS_SCENARIOS_H
#define LAPSE_TESTS_SCENARIOS_H

#include <lapse/lapse.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct scenario {
    const char *name;
    void (*run)(long number);
};

#define SCENARIO(function)                                                                         \
    { #function, function }

/* The exit status tells which line failed. */
#define REQUIRE(condition) ((condition) ? (void)0 : _Exit(1 + __LINE__ % 100))

extern const struct scenario scenarios[];

void pairs(const char *name, long count);
void in_threads(int count, void *(*work)(void *), void *argument);

#endif
