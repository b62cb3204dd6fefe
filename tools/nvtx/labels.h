/* Turns a name and its attributes into what NVTX wants: a domain, a registered string, a colour. */
#ifndef LAPSE_NVTX_LABELS_H
#define LAPSE_NVTX_LABELS_H

#include <lapse/types.h>
#include <nvtx3/nvToolsExt.h>

/* NULL is the default domain. The first call reads LAPSE_NVTX_DOMAIN. */
nvtxDomainHandle_t label_domain(void);
/* `attributes` may be NULL. The result points to nothing that the caller owns. Unless `text` is
 * NULL, it gets the label in words, which last as long as the process. */
nvtxEventAttributes_t label_for(const char *name, const lapse_attributes *attributes,
                                const char **text);
/* Demangled, as reports show it. */
nvtxEventAttributes_t label_for_kernel(const char *name);
void label_define_category(uint32_t category, const char *name, uint32_t argb);

void labels_forked(void);

#endif
