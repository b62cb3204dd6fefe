#include "support/object_text.h"

#include <string.h>

/* Not memmem: in a program built with AddressSanitizer, that stops at the gaps between variables.
 */
__attribute__((no_sanitize_address)) static bool holds_text(const volatile char *bytes, size_t size,
                                                            const char *text) {
    const size_t length = strlen(text);
    for (size_t at = 0; at + length <= size; at++)
        for (size_t same = 0; bytes[at + same] == text[same];)
            if (++same == length)
                return true;
    return false;
}

bool object_holds_text(const struct dl_phdr_info *object, const char *text) {
    const ElfW(Phdr) *end = object->dlpi_phdr + object->dlpi_phnum;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < end; part++) {
        bool is_only_code = part->p_flags & PF_X && part + 1 < end && part[1].p_type == PT_LOAD &&
                            part[1].p_flags == PF_R;
        if (part->p_type == PT_LOAD && (part->p_flags & (PF_R | PF_W)) == PF_R && !is_only_code &&
            holds_text((const char *)(object->dlpi_addr + part->p_vaddr), part->p_filesz, text))
            return true;
    }
    return false;
}
