/* Tells a loaded program or library by its words, where it has no symbols to go by. */
#ifndef LAPSE_SUPPORT_OBJECT_TEXT_H
#define LAPSE_SUPPORT_OBJECT_TEXT_H

#include <link.h>
#include <stdbool.h>

/* Whether its constants hold the text. */
bool object_holds_text(const struct dl_phdr_info *object, const char *text);

#endif
