#include "analysis/spool/spool.h"

#include "analysis/spool/spool_life.h"
#include "support/bounds.h"
#include "support/files.h"
#include "support/message.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The least size of each type, and where its text starts if it has one. */
static const struct {
    size_t size, text;
} layouts[RECORD_TYPE_END] = {
#define WITH_TEXT(type)                                                                            \
    { offsetof(type, text) + 1, offsetof(type, text) }
    [RECORD_PADDING] = {sizeof(struct spool_record), 0},
    [RECORD_NAME] = WITH_TEXT(struct spool_name),
    [RECORD_THREAD] = WITH_TEXT(struct spool_text),
    [RECORD_THREAD_NAME] = WITH_TEXT(struct spool_text),
    [RECORD_CATEGORY] = WITH_TEXT(struct spool_text),
    [RECORD_METADATA] = WITH_TEXT(struct spool_text),
    [RECORD_NODE] = {sizeof(struct spool_node), 0},
    [RECORD_NODE_TALLY] = {sizeof(struct spool_tally), 0},
    [RECORD_SECTION_TALLY] = {sizeof(struct spool_tally), 0},
    [RECORD_HISTOGRAM] = {sizeof(struct spool_histogram), 0},
    [RECORD_LAPS] = {sizeof(struct spool_laps), 0},
    [RECORD_VALUES] = {sizeof(struct spool_values), 0},
    [RECORD_SPACE] = {sizeof(struct spool_bytes), 0},
    [RECORD_LABEL] = {sizeof(struct spool_bytes), 0},
    [RECORD_EFFORT] = {sizeof(struct spool_effort), 0},
    [RECORD_GPU_TALLY] = {sizeof(struct spool_gpu_tally), 0},
};

enum outcome {
    SOUND,
    DAMAGED,
    NO_MEMORY
};

#define END_TEXT(array) ((array)[sizeof(array) - 1] = '\0')

static bool read_header(struct spool_header *header, FILE *file, const char *path) {
    *header = (struct spool_header){0};
    rewind(file);
    size_t size = fread(header, 1, sizeof *header, file);
    if (ferror(file)) {
        message("cannot read %s: %m", path);
    } else if (size && memcmp(header->magic, SPOOL_MAGIC, size < 8 ? size : 8) != 0) {
        message("%s is not a Lapse spool", path);
    } else if (header->version > SPOOL_VERSION) {
        message("%s is a spool of version %u, and this Lapse reads up to %d. Use a newer Lapse",
                path, header->version, SPOOL_VERSION);
    } else if (size < sizeof *header) {
        message("%s is cut short inside its header, so it holds nothing", path);
    } else if (!header->version || header->size < sizeof *header || header->content < SPOOL_TIMER ||
               header->content > SPOOL_GPU ||
               !(header->ns_per_tick > 1e-3 && header->ns_per_tick < 1e6) ||
               !(header->pair_ticks >= 0 && header->pair_ticks < 1e12) ||
               header->start_unix_ns < 0) {
        message("%s has a damaged header and cannot be read", path);
    } else {
        END_TEXT(header->process.run);
        END_TEXT(header->process.host);
        END_TEXT(header->process.program);
        END_TEXT(header->process.pid_space);
        return true;
    }
    return false;
}

static bool is_sound(const struct spool_record *record, size_t room) {
    if (record->type >= RECORD_TYPE_END || record->size % 8 || record->size > room ||
        record->size < layouts[record->type].size)
        return false;
    if (!layouts[record->type].text)
        return true;
    const char *start = (const char *)record;
    const char *text = start + layouts[record->type].text;
    if (start[record->size - 1])
        return false;
    if (record->type == RECORD_METADATA)
        return text + strlen(text) + 1 < start + record->size;
    const struct spool_name *name = (const struct spool_name *)record;
    return record->type != RECORD_NAME ||
           (name->id && name->id <= 2 * MAX_NAMES && name->kind && name->kind < KIND_END);
}

static enum outcome list_record(struct spool *spool, const struct spool_record *record) {
    if (record->type == RECORD_PADDING)
        return SOUND;
    const struct spool_record **listed = VECTOR_PUSH(spool->records);
    if (!listed)
        return NO_MEMORY;
    *listed = record;
    if (record->type == RECORD_NAME) {
        const struct spool_name *name = (const struct spool_name *)record;
        if (!VECTOR_EXTEND(spool->names, (size_t)name->id + 1))
            return NO_MEMORY;
        spool->names.items[name->id] = name;
    }
    return SOUND;
}

static enum outcome read_records(struct spool *spool, size_t size) {
    char **bytes = VECTOR_PUSH(spool->storage);
    if (!bytes || !(*bytes = malloc(size)))
        return NO_MEMORY;
    size = fread(*bytes, 1, size, spool->file);
    enum outcome outcome = SOUND;
    for (size_t at = 0; at + sizeof(struct spool_record) <= size && outcome == SOUND;) {
        const struct spool_record *record = (const struct spool_record *)(*bytes + at);
        if (!record->type)
            break;
        outcome = is_sound(record, size - at) ? list_record(spool, record) : DAMAGED;
        at += record->size;
    }
    return outcome;
}

/* A kill or a full disk can cut a chunk short while it is still all zeros. That loses nothing. */
static bool is_cut_in_use(FILE *file) {
    char tail[32] = {0};
    static const char zeros[sizeof tail];
    return fseeko(file, -(off_t)sizeof tail, SEEK_END) != 0 ||
           fread(tail, 1, sizeof tail, file) != sizeof tail ||
           memcmp(tail, zeros, sizeof tail) != 0;
}

static enum outcome read_chunks(struct spool *spool) {
    FILE *file = spool->file;
    if (fseeko(file, 0, SEEK_END) != 0)
        return DAMAGED;
    uint64_t size = (uint64_t)ftello(file);
    enum outcome outcome = SOUND;
    struct spool_extent extent = {.offset = spool->header.size};
    for (; extent.offset < size && outcome != NO_MEMORY; extent.offset += extent.chunk.size) {
        if (fseeko(file, (off_t)extent.offset, SEEK_SET) != 0 ||
            fread(&extent.chunk, sizeof extent.chunk, 1, file) != 1 ||
            extent.chunk.size <= sizeof extent.chunk || extent.chunk.size > SPOOL_MAX_CHUNK_BYTES)
            return DAMAGED;
        if (extent.chunk.kind == SPOOL_CHUNK_RECORDS) {
            size_t room =
                size - extent.offset < extent.chunk.size ? size - extent.offset : extent.chunk.size;
            enum outcome found = read_records(spool, room - sizeof extent.chunk);
            outcome = found == SOUND ? outcome : found;
        } else if (extent.chunk.kind == SPOOL_CHUNK_EVENTS) {
            struct spool_extent *listed = VECTOR_PUSH(spool->event_chunks);
            if (!listed)
                return NO_MEMORY;
            *listed = extent;
        } else {
            return DAMAGED;
        }
    }
    if (outcome == SOUND &&
        (size < spool->header.size || (extent.offset > size && is_cut_in_use(file))))
        return DAMAGED;
    return outcome;
}

void spool_say_damaged(const struct spool *spool) {
    message("%s is cut short or damaged; only its sound part is read", spool->path);
}

bool spool_open_stream(struct spool *spool, FILE *file, const char *path) {
    *spool = (struct spool){.file = file, .path = path};
    enum outcome outcome = NO_MEMORY;
    if (read_header(&spool->header, file, path)) {
        spool_find_last_tick(spool);
        outcome = read_chunks(spool);
        if (outcome == NO_MEMORY)
            message("not enough memory to read %s. Read it where there is more", path);
    }
    if (outcome == NO_MEMORY) {
        spool_close(spool);
        return false;
    }
    spool->damaged = outcome == DAMAGED;
    if (spool->damaged)
        spool_say_damaged(spool);
    return true;
}

static FILE *open_regular(const char *path) {
    /* O_NONBLOCK, because opening a FIFO would otherwise wait for ever. */
    int fd = file_open(path, O_RDONLY | O_NONBLOCK);
    struct stat status;
    bool irregular = fd >= 0 && fstat(fd, &status) == 0 && !S_ISREG(status.st_mode);
    FILE *file = fd < 0 || irregular ? NULL : fdopen(fd, "r");
    if (irregular)
        message("%s is not a Lapse spool: it is not a regular file", path);
    else if (!file)
        message("cannot read %s: %m", path);
    if (!file && fd >= 0)
        close(fd);
    return file;
}

bool spool_open(struct spool *spool, const char *path) {
    *spool = (struct spool){0};
    FILE *file = open_regular(path);
    return file && spool_open_stream(spool, file, path);
}

bool spool_peek(struct spool_header *header, const char *path) {
    FILE *file = open_regular(path);
    bool read = file && read_header(header, file, path);
    if (file)
        fclose(file);
    return read;
}

void spool_close(struct spool *spool) {
    if (spool->file)
        fclose(spool->file);
    spool->file = NULL;
    VECTOR_EACH (bytes, spool->storage)
        free(*bytes);
    VECTOR_FREE(spool->storage);
    VECTOR_FREE(spool->records);
    VECTOR_FREE(spool->event_chunks);
    VECTOR_FREE(spool->names);
}

const struct spool_name *spool_name_of(const struct spool *spool, uint32_t id) {
    __extension__ static const struct spool_name unknown = {.kind = KIND_REGION,
                                                            .text = "(unknown)"};
    return id < spool->names.count && spool->names.items[id] ? spool->names.items[id] : &unknown;
}

const char *spool_metadata_value(const struct spool_text *metadata) {
    return metadata->text + strlen(metadata->text) + 1;
}

uint64_t spool_dropped_events(const struct spool_header *header) {
    uint64_t events = 0;
    for (size_t stripe = 0; stripe < SPOOL_DROP_STRIPES; stripe++)
        events += header->dropped[stripe].events;
    return events;
}
