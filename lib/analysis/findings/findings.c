#include "analysis/findings/findings.h"

#include "analysis/findings/balance.h"
#include "analysis/findings/starved.h"
#include "analysis/findings/verdict.h"

bool findings_find(struct profile *profile, const struct census *census) {
    if (!census->ranks.count && !census->failed)
        return profile->verdict.kind || verdict_find(profile);
    profile_free_findings(profile);
    bool sound = !census->failed && balance_find(profile, census) && starved_find(profile) &&
                 slowdown_report(profile, &census->slowdowns) && verdict_find(profile);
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
