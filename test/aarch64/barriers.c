#include "barriers.h"

#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* What a DMB instruction orders, as bits 8 and 9 of it say. */
enum { LOADS = 1, STORES = 2, ALL = 3 };

static _Atomic(const int64_t *) watched;
static _Atomic int64_t awaited;
static atomic_uint kinds_seen;

void barriers_watch(const int64_t *word, int64_t value)
{
    watched = word;
    awaited = value;
    kinds_seen = 0;
}

bool barriers_order_all(void)
{
    return (kinds_seen & 1U << ALL) != 0;
}

bool barriers_order_loads(void)
{
    return (kinds_seen & 1U << LOADS) != 0 || barriers_order_all();
}

bool barriers_order_stores(void)
{
    return (kinds_seen & 1U << STORES) != 0 || barriers_order_all();
}

#ifdef __aarch64__

#define DMB_INNER_SHAREABLE UINT32_C(0xD50338BF)
#define BRK UINT32_C(0xD4200000)

enum { DMB_KIND_SHIFT = 8, BRK_OPERAND_SHIFT = 5 };

static void on_breakpoint(int number, siginfo_t *info, void *context)
{
    (void)number;
    atomic_thread_fence(memory_order_seq_cst);
    if (watched != NULL && *watched == awaited) {
        kinds_seen |= 1U << (*(const uint32_t *)info->si_addr >> BRK_OPERAND_SHIFT & ALL);
    }
    ((ucontext_t *)context)->uc_mcontext.pc += sizeof(uint32_t);
}

static bool plant_breakpoints(uintptr_t start, uintptr_t end)
{
    uintptr_t page = start - start % (uintptr_t)sysconf(_SC_PAGESIZE);
    if (mprotect((void *)page, end - page, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
        return false;
    }
    for (uint32_t *code = (uint32_t *)start; code < (uint32_t *)end; code++) {
        uint32_t kind = *code >> DMB_KIND_SHIFT & ALL;
        if (*code == (DMB_INNER_SHAREABLE | kind << DMB_KIND_SHIFT)) {
            *code = BRK | kind << BRK_OPERAND_SHIFT;
        }
    }
    __builtin___clear_cache((char *)start, (char *)end);
    return true;
}

static int visit_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    for (int i = 0; strstr(library->dlpi_name, "/liboriel.so") != NULL && i < library->dlpi_phnum;
         i++) {
        const Elf64_Phdr *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) != 0) {
            uintptr_t start = library->dlpi_addr + segment->p_vaddr;
            return plant_breakpoints(start, start + segment->p_memsz);
        }
    }
    return 0;
}

bool barriers_trap(void)
{
    const struct sigaction action = {.sa_sigaction = on_breakpoint, .sa_flags = SA_SIGINFO};
    return sigaction(SIGTRAP, &action, NULL) == 0 && dl_iterate_phdr(visit_library, NULL) != 0;
}

#else

bool barriers_trap(void)
{
    return false;
}

#endif
