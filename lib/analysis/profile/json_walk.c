#include "analysis/profile/json_walk.h"

#include "analysis/profile/json_plain.h"
#include "support/files.h"
#include "support/message.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct walk {
    const char *at, *end;
    json_visitor *visit;
    void *context;
    struct json_room *room;
};

static bool take(struct walk *walk, char mark) {
    walk->at = json_skip_blanks(walk->at);
    bool found = *walk->at == mark;
    walk->at += found;
    return found;
}

static cJSON *take_value(struct walk *walk) {
    return cJSON_ParseWithLengthOpts(walk->at, (size_t)(walk->end - walk->at), &walk->at, false);
}

static bool visit_value(struct walk *walk, const char *key, bool is_element) {
    cJSON *value = json_parse_plain(walk->room, &walk->at);
    if (value)
        return walk->visit(walk->context, key, value, is_element);
    value = take_value(walk);
    bool goes_on = value && walk->visit(walk->context, key, value, is_element);
    cJSON_Delete(value);
    return goes_on;
}

static bool visit_member(struct walk *walk, const char *key) {
    if (!take(walk, '['))
        return visit_value(walk, key, false);
    if (take(walk, ']'))
        return true;
    while (visit_value(walk, key, true))
        if (!take(walk, ','))
            return take(walk, ']');
    return false;
}

bool json_walk(const char *text, size_t size, json_visitor *visit, void *context) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct json_room room;
    struct walk walk = {text, text + size, visit, context, &room};
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        walk.at += strlen(byte_order_mark);
    bool sound = take(&walk, '{');
    for (bool is_first = true; sound && !take(&walk, '}'); is_first = false) {
        cJSON *key = is_first || take(&walk, ',') ? take_value(&walk) : NULL;
        sound =
            key && cJSON_IsString(key) && take(&walk, ':') && visit_member(&walk, key->valuestring);
        cJSON_Delete(key);
    }
    return sound && json_skip_blanks(walk.at) == walk.end;
}

char *json_load(const char *path, size_t limit, size_t *size) {
    /* O_NONBLOCK, because opening a FIFO would otherwise wait for ever. */
    int fd = file_open(path, O_RDONLY | O_NONBLOCK);
    struct stat status;
    char *text = NULL;
    ssize_t got = fd < 0 ? -1 : fstat(fd, &status);
    if (got == 0 && S_ISREG(status.st_mode)) {
        limit = (size_t)status.st_size < limit ? (size_t)status.st_size : limit;
        text = malloc(limit + 1);
        got = text ? 0 : -1;
        for (*size = 0; text && *size < limit && (got = read(fd, text + *size, limit - *size)) > 0;)
            *size += (size_t)got;
    }
    if (got < 0) {
        message("cannot read %s: %m", path);
        free(text);
        text = NULL;
    } else if (!text) {
        message("cannot read %s: it is not a regular file", path);
    } else {
        text[*size] = '\0';
    }
    if (fd >= 0)
        close(fd);
    return text;
}
