#include "analysis/spool/spool.h"

#include "analysis/spool/spool_life.h"
#include "support/bounds.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/message.h"
#include "support/numbers.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A section's tally, with its unbinned buckets in what is padding in version 1. */
struct full_tally {
    struct spool_tally tally;
    uint64_t unbinned; /* 1 + each bucket, in BUCKET_BITS each */
};

enum {
    BUCKET_BITS = 9
};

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
    /* These become a spool_tally where they lie. */
    [RECORD_NODE_FIGURES] = {sizeof(struct full_tally), 0},
    [RECORD_SECTION_FIGURES] = {sizeof(struct full_tally), 0},
    [RECORD_BINS] = {sizeof(struct spool_bins), 0},
    [RECORD_OPEN_SPAN] = {sizeof(struct spool_open_span), 0},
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
    const size_t least =
        header->version == 1 ? offsetof(struct spool_header, contents) : sizeof *header;
    if (ferror(file)) {
        message("cannot read %s: %m", path);
    } else if (size && memcmp(header->magic, SPOOL_MAGIC, size < 8 ? size : 8) != 0) {
        message("%s is not a Lapse spool", path);
    } else if (header->version > SPOOL_VERSION) {
        message("%s is a spool of version %u, and this Lapse reads up to %d. Use a newer Lapse",
                path, header->version, SPOOL_VERSION);
    } else if (size < least) {
        message("%s is cut short inside its header, so it holds nothing", path);
    } else if (!header->version || header->size < least || header->content < SPOOL_TIMER ||
               header->content > SPOOL_GPU ||
               !(header->ns_per_tick > 1e-3 && header->ns_per_tick < 1e6) ||
               !(header->pair_ticks >= 0 && header->pair_ticks < 1e12) ||
               header->start_unix_ns < 0) {
        message("%s has a damaged header and cannot be read", path);
    } else {
        if (header->version == 1)
            memset((char *)header + least, 0, sizeof *header - least);
        header->contents |= 1U << header->content;
        header->content = (uint32_t)__builtin_ctz(header->contents & ~1U);
        header->flush_ms = header->flush_ms ? header->flush_ms : SPOOL_FLUSH_SECONDS * 1000;
        END_TEXT(header->process.run);
        END_TEXT(header->process.host);
        END_TEXT(header->process.program);
        END_TEXT(header->process.pid_space);
        return true;
    }
    return false;
}

static bool is_sound(const struct spool_record *record, size_t room) {
    if (record->size % 8 || record->size > room || record->size < sizeof *record)
        return false;
    if (record->type >= RECORD_TYPE_END)
        return true;
    if (record->size < layouts[record->type].size)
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
    return record->type != RECORD_NAME || (name->id && name->id <= 2 * MAX_NAMES && name->kind);
}

static bool belongs_to(enum spool_content content, uint32_t type) {
    if (type == RECORD_PADDING)
        return false;
    return type <= RECORD_NODE || content == (type == RECORD_GPU_TALLY ? SPOOL_GPU : SPOOL_TIMER);
}

static struct spool_tally tally_of(const struct spool_figures *from, enum spool_record_type type) {
    return (struct spool_tally){.record = {type, sizeof(struct spool_tally)},
                                .epoch = from->epoch,
                                .open = from->open,
                                .calls = from->calls,
                                .total = from->total,
                                .stamp = from->stamp,
                                .min = from->min,
                                .max = from->max,
                                .thread = from->thread,
                                .subject = from->subject};
}

static void make_tally(struct spool_record *record) {
    struct spool_tally tally;
    uint64_t unbinned = 0;
    if (record->type == RECORD_NODE_FIGURES) {
        const struct spool_node_figures *node = (const void *)record;
        tally = tally_of(&node->common, RECORD_NODE_TALLY);
        tally.bytes = node->bytes;
        tally.unfinished = node->unfinished;
    } else {
        const struct spool_section_figures *section = (const void *)record;
        tally = tally_of(&section->common, RECORD_SECTION_TALLY);
        tally.nested = section->nested;
        tally.unfinished = section->unfinished;
        tally.unmatched = section->unmatched;
        tally.cross_thread = section->cross_thread;
        for (size_t at = 0; at < section->unbinned_count && at < UNBINNED_INTERVALS; at++)
            unbinned = unbinned << BUCKET_BITS | (section->unbinned[at] % BUCKET_TOTAL + 1U);
    }
    tally.record.size = sizeof(struct full_tally);
    memcpy(record, &(struct full_tally){tally, unbinned}, sizeof(struct full_tally));
}

size_t spool_unbinned(const struct spool_tally *tally, unsigned buckets[UNBINNED_INTERVALS]) {
    size_t count = 0;
    for (uint64_t left = tally->record.size < sizeof(struct full_tally)
                             ? 0
                             : ((const struct full_tally *)tally)->unbinned;
         left && count < UNBINNED_INTERVALS; left >>= BUCKET_BITS)
        buckets[count++] = (unsigned)((left - 1) % (1 << BUCKET_BITS) % BUCKET_TOTAL);
    return count;
}

/* An open span is a tally of one call. NULL without memory. */
static struct spool_record *tally_of_open_span(struct spool *spool,
                                               const struct spool_open_span *span) {
    char **bytes = VECTOR_PUSH(spool->storage);
    struct spool_tally *tally = bytes ? malloc(sizeof *tally) : NULL;
    if (!tally)
        return NULL;
    *bytes = (char *)tally;
    *tally = tally_of(&(struct spool_figures){.epoch = (uint32_t)spool->header.epoch,
                                              .open = 1,
                                              .calls = 1,
                                              .stamp = span->began,
                                              .min = UINT64_MAX,
                                              .thread = span->thread,
                                              .subject = span->name ? span->name : span->node},
                      span->name ? RECORD_SECTION_TALLY : RECORD_NODE_TALLY);
    const struct spool_loose_span *loose = (const void *)span;
    if (!span->name && span->record.size >= sizeof *loose && loose->orphaned)
        tally->bytes =
            ticks_between(larger(loose->orphaned, spool->header.epoch_tick), spool->last_tick);
    return &tally->record;
}

static enum outcome list_record(struct spool *spool, struct spool_record *record) {
    const struct spool_open_span *span = (const void *)record;
    if (!belongs_to(spool->header.content, record->type) ||
        (record->type == RECORD_OPEN_SPAN && !span->began))
        return SOUND;
    if (record->type == RECORD_NODE_FIGURES || record->type == RECORD_SECTION_FIGURES)
        make_tally(record);
    else if (record->type == RECORD_OPEN_SPAN && !(record = tally_of_open_span(spool, span)))
        return NO_MEMORY;
    if (!VECTOR_APPEND(spool->records, record))
        return NO_MEMORY;
    if (record->type == RECORD_NAME) {
        struct spool_name *name = (struct spool_name *)record;
        name->kind = name->kind < KIND_END ? name->kind : KIND_REGION;
        if (!VECTOR_EXTEND(spool->names, (size_t)name->id + 1))
            return NO_MEMORY;
        spool->names.items[name->id] = name;
    }
    return SOUND;
}

struct chunk_body {
    char *bytes;
    size_t size;
};

typedef VECTOR(struct chunk_body) chunk_bodies;

static enum outcome list_records(struct spool *spool, struct chunk_body body) {
    enum outcome outcome = SOUND;
    for (size_t at = 0; at + sizeof(struct spool_record) <= body.size && outcome == SOUND;) {
        struct spool_record *record = (struct spool_record *)(body.bytes + at);
        if (!record->type)
            break;
        size_t room = body.size - at;
        at += record->size;
        outcome = is_sound(record, room) ? list_record(spool, record) : DAMAGED;
    }
    return outcome;
}

/* Figures wait in `later`, as they may come before the definitions that they refer to. */
static enum outcome read_records(struct spool *spool, size_t size, chunk_bodies *later) {
    char **bytes = VECTOR_PUSH(spool->storage);
    if (!bytes || !(*bytes = malloc(size)))
        return NO_MEMORY;
    struct chunk_body body = {*bytes, fread(*bytes, 1, size, spool->file)};
    if (!later)
        return list_records(spool, body);
    return VECTOR_APPEND(*later, body) ? SOUND : NO_MEMORY;
}

static bool is_wanted_stream(const struct spool_header *header, const struct spool_chunk *chunk) {
    return chunk->kind == SPOOL_CHUNK_EVENTS && header->content != SPOOL_TIMER &&
           (header->version == 1 ||
            chunk->tag == (header->content == SPOOL_GPU ? CHUNK_GPU_EVENTS : CHUNK_THREAD_EVENTS));
}

/* A kill or a full disk can cut a chunk short while it is still all zeros. That loses nothing. */
static bool is_cut_in_use(FILE *file) {
    char tail[32] = {0};
    static const char zeros[sizeof tail];
    return fseeko(file, -(off_t)sizeof tail, SEEK_END) != 0 ||
           fread(tail, 1, sizeof tail, file) != sizeof tail ||
           memcmp(tail, zeros, sizeof tail) != 0;
}

static enum outcome read_chunks(struct spool *spool, chunk_bodies *figures) {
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
            enum outcome found =
                read_records(spool, room - sizeof extent.chunk, extent.chunk.tag ? figures : NULL);
            outcome = found == SOUND ? outcome : found;
        } else if (is_wanted_stream(&spool->header, &extent.chunk)) {
            if (!VECTOR_APPEND(spool->event_chunks, extent))
                return NO_MEMORY;
        } else if (spool->header.version == 1 && extent.chunk.kind != SPOOL_CHUNK_EVENTS) {
            return DAMAGED;
        }
    }
    if (outcome == SOUND &&
        (size < spool->header.size || (extent.offset > size && is_cut_in_use(file))))
        return DAMAGED;
    return outcome;
}

static enum outcome read_body(struct spool *spool) {
    chunk_bodies figures = {0};
    enum outcome outcome = read_chunks(spool, &figures);
    VECTOR_EACH (body, figures) {
        enum outcome found = outcome == NO_MEMORY ? outcome : list_records(spool, *body);
        outcome = found == SOUND ? outcome : found;
    }
    VECTOR_FREE(figures);
    return outcome;
}

void spool_say_damaged(const struct spool *spool) {
    message("%s is cut short or damaged; only its sound part is read", spool->path);
}

bool spool_open_stream(struct spool *spool, FILE *file, const char *path,
                       enum spool_content content) {
    *spool = (struct spool){.file = file, .path = path};
    enum outcome outcome = NO_MEMORY;
    if (read_header(&spool->header, file, path)) {
        struct spool_header *header = &spool->header;
        header->content = content ? content : header->content;
        /* A timeline begins with the spool, whatever came before or was reset. */
        if (header->content == SPOOL_TRACE)
            header->epoch_tick = header->start_tick;
        spool->liveness = spool_life(header, fileno(file), &spool->last_tick);
        outcome = read_body(spool);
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
    return spool_open_as(spool, path, 0);
}

bool spool_open_as(struct spool *spool, const char *path, enum spool_content content) {
    *spool = (struct spool){0};
    FILE *file = open_regular(path);
    return file && spool_open_stream(spool, file, path, content);
}

bool spool_peek(struct spool_header *header, const char *path) {
    FILE *file = open_regular(path);
    bool read = file && read_header(header, file, path);
    if (file)
        fclose(file);
    return read;
}

void spool_take_counts(struct spool *spool, const struct spool_header *newer) {
    spool->header.stalled |= newer->stalled;
    memcpy(spool->header.dropped, newer->dropped, sizeof newer->dropped);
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
        events += header->dropped[stripe].events +
                  (header->content == SPOOL_TIMER ? 0 : header->dropped[stripe].timeline_events);
    return events;
}
