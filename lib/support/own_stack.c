#include "support/own_stack.h"

#include "support/compiler.h"
#include "support/guard.h"
#include "support/signal_lock.h"

#include <sys/mman.h>

enum {
    STACK_BYTES = 8 << 20
};

/* Not swapcontext, which an unwinder cannot follow and of which AddressSanitizer warns. */
HIDDEN void call_on_stack(void *context, void (*work)(void *), char *top);

#define DEFINE_CALL_ON_STACK(instructions)                                                         \
    __asm__(".pushsection .text\n.balign 16\n.globl call_on_stack\n.hidden call_on_stack\n"        \
            ".type call_on_stack, %function\ncall_on_stack: .cfi_startproc\n" instructions         \
            "\nret; .cfi_endproc\n.popsection")

#if defined(__x86_64__)
DEFINE_CALL_ON_STACK("push %rbp; mov %rsp, %rbp; .cfi_def_cfa %rbp, 16; .cfi_offset %rbp, -16\n"
                     "mov %rdx, %rsp; call *%rsi\n"
                     "leave; .cfi_def_cfa %rsp, 8");
#elif defined(__aarch64__)
DEFINE_CALL_ON_STACK("stp x29, x30, [sp, -16]!; mov x29, sp\n"
                     ".cfi_def_cfa x29, 16; .cfi_offset x29, -16; .cfi_offset x30, -8\n"
                     "mov sp, x2; blr x1\n"
                     "mov sp, x29; ldp x29, x30, [sp], 16; .cfi_def_cfa sp, 0");
#else
#define call_on_stack(context, work, top) work(context)
#endif

void own_stack_run(void (*work)(void *context), void *context) {
    struct guard guard;
    guard_enter(&guard);
    signals_block_handled(&(sigset_t){0});
    char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED) {
        work(context);
    } else {
        /* One huge page would be most of a small program's memory. */
        madvise(stack, STACK_BYTES, MADV_NOHUGEPAGE);
        call_on_stack(context, work, stack + STACK_BYTES);
        munmap(stack, STACK_BYTES);
    }
    guard_leave(&guard);
}
