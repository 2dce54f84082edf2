#include "tools/run/binary.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

typedef ElfW(Ehdr) header_t;
typedef ElfW(Phdr) segment_t;
typedef ElfW(Shdr) section_t;
typedef ElfW(Sym) symbol_t;

typedef struct binary {
    bytes_t file;
    header_t header;
} binary_t;

/* The linker's name for the header of oriel-run itself. */
extern const header_t own_header __asm__("__ehdr_start");

/*
 * Messages of MPICH's and Open MPI's, which show the library in a program that has no symbols.
 * They stay out of .rodata, or a nested oriel-run would look like such a program.
 */
__attribute__((section(".mpi_messages"), used)) static const char mpi_messages[][48] = {
    "Attempting to use an MPI routine", "function was called before MPI_INIT was invoked"};

/* Empty if the part does not lie within the whole. */
static bytes_t part_of(bytes_t whole, size_t offset, size_t size)
{
    bool fits = offset <= whole.size && size <= whole.size - offset;
    return fits ? (bytes_t){whole.start + offset, size} : (bytes_t){"", 0};
}

/* It copies, since a damaged file's tables need not be aligned. */
static bool read_entry(bytes_t table, size_t index, void *entry, size_t size)
{
    if (index >= table.size / size) {
        return false;
    }
    memcpy(entry, table.start + index * size, size);
    return true;
}

static bool read_section(const binary_t *binary, size_t index, section_t *section)
{
    bytes_t table =
        part_of(binary->file, binary->header.e_shoff, binary->header.e_shnum * sizeof(*section));
    return read_entry(table, index, section, sizeof(*section));
}

static bytes_t contents(const binary_t *binary, size_t index)
{
    section_t section;
    return read_section(binary, index, &section)
               ? part_of(binary->file, section.sh_offset, section.sh_size)
               : (bytes_t){"", 0};
}

static const char *string_at(bytes_t strings, size_t offset)
{
    return offset < strings.size && strings.start[strings.size - 1] == '\0' ? strings.start + offset
                                                                            : "";
}

/* The contents of a section, and of the strings that it refers to. Both may be empty. */
static bytes_t find_section(const binary_t *binary, const char *name, bytes_t *strings_p)
{
    bytes_t names = contents(binary, binary->header.e_shstrndx);
    section_t section;
    for (size_t i = 0; read_section(binary, i, &section); i++) {
        if (strcmp(string_at(names, section.sh_name), name) == 0) {
            *strings_p = contents(binary, section.sh_link);
            return contents(binary, i);
        }
    }
    return *strings_p = (bytes_t){"", 0};
}

/* Whether a table defines, or else imports, a symbol that starts so, in upper or lower case. */
static bool has_symbol(const binary_t *binary, const char *table, bool is_defined,
                       const char *prefix)
{
    bytes_t names;
    bytes_t symbols = find_section(binary, table, &names);
    symbol_t symbol;
    for (size_t i = 0; read_entry(symbols, i, &symbol, sizeof(symbol)); i++) {
        if ((symbol.st_shndx != SHN_UNDEF) == is_defined &&
            strncasecmp(string_at(names, symbol.st_name), prefix, strlen(prefix)) == 0) {
            return true;
        }
    }
    return false;
}

static bool has_mpi_message(const binary_t *binary)
{
    bytes_t unused;
    bytes_t data = find_section(binary, ".rodata", &unused);
    for (size_t i = 0; i < sizeof(mpi_messages) / sizeof(mpi_messages[0]); i++) {
        if (memmem(data.start, data.size, mpi_messages[i], strlen(mpi_messages[i])) != NULL) {
            return true;
        }
    }
    return false;
}

static bool holds_mpi(const binary_t *binary)
{
    /* This spares most MPI programs the search through their larger sections. */
    if (has_symbol(binary, ".dynsym", false, "MPI_Init") ||
        has_symbol(binary, ".dynsym", false, "PMPI_Init")) {
        return false;
    }
    return has_symbol(binary, ".symtab", true, "PMPI_Init") ||
           has_symbol(binary, ".dynsym", true, "PMPI_Init") || has_mpi_message(binary);
}

binary_kind_t binary_classify(bytes_t file)
{
    binary_t binary = {.file = file};
    const header_t *header = &binary.header;
    if (!read_entry(file, 0, &binary.header, sizeof(*header)) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) {
        return BINARY_NONE;
    }
    if (header->e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS] ||
        header->e_ident[EI_DATA] != own_header.e_ident[EI_DATA] ||
        header->e_machine != own_header.e_machine) {
        return BINARY_FOREIGN;
    }

    segment_t segment;
    bytes_t segments = part_of(file, header->e_phoff, header->e_phnum * sizeof(segment));
    for (size_t i = 0; read_entry(segments, i, &segment, sizeof(segment)); i++) {
        if (segment.p_type == PT_INTERP) {
            return holds_mpi(&binary) ? BINARY_HOLDS_MPI : BINARY_DYNAMIC;
        }
    }
    return segments.size > 0 ? BINARY_STATIC : BINARY_NONE;
}

/* gcc links the sanitizer's library dynamically, and clang statically. */
bool binary_has_thread_sanitizer(bytes_t file)
{
    binary_t binary = {.file = file};
    return read_entry(file, 0, &binary.header, sizeof(binary.header)) &&
           (has_symbol(&binary, ".dynsym", false, "__tsan_init") ||
            has_symbol(&binary, ".dynsym", true, "__tsan_init") ||
            has_symbol(&binary, ".symtab", true, "__tsan_init"));
}

/* These are the calls that gcc and clang make. */
bool binary_has_openmp(bytes_t file)
{
    binary_t binary = {.file = file};
    return read_entry(file, 0, &binary.header, sizeof(binary.header)) &&
           (has_symbol(&binary, ".dynsym", false, "GOMP_") ||
            has_symbol(&binary, ".dynsym", false, "__kmpc_"));
}
