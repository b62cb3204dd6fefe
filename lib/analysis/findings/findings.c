#include "analysis/findings/findings.h"

#include "analysis/findings/balance.h"
#include "analysis/findings/starved.h"
#include "analysis/findings/verdict.h"
#include "support/compiler.h"

static bool add_slowdowns(struct profile *profile, const struct census *census) {
    return slowdown_report(profile, &census->slowdowns);
}

/* Each returns false without memory. */
static bool (*const finders[])(struct profile *, const struct census *) = {
    balance_find,
    starved_find,
    add_slowdowns,
};

bool findings_find(struct profile *profile, const struct census *census) {
    if (!census->ranks.count && !census->failed)
        return profile->verdict.kind || verdict_find(profile);
    profile_free_findings(profile);
    bool sound = !census->failed;
    for (size_t i = 0; sound && i < COUNT_OF(finders); i++)
        sound = finders[i](profile, census);
    sound = sound && verdict_find(profile);
    /* An insertion sort, which keeps the order of equals. */
    struct finding *items = profile->findings.items;
    for (size_t at = 1; at < profile->findings.count; at++) {
        for (size_t to = at; to && items[to - 1].gain_s < items[to].gain_s; to--) {
            struct finding moved = items[to];
            items[to] = items[to - 1];
            items[to - 1] = moved;
        }
    }
    return sound;
}
