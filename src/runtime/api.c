/* Property lists and answers to queries. */
#include "runtime/api.h"

static const cl_properties *find_property(const Properties *properties, cl_properties name)
{
    for (const cl_properties *pair = properties->words; *pair; pair += 2)
        if (*pair == name)
            return pair;
    return NULL;
}

static bool is_known(const cl_properties *known, cl_properties name)
{
    while (*known && *known != name)
        known++;
    return *known;
}

bool properties_read(Properties *properties, const void *list, const cl_properties *known)
{
    *properties = (Properties){0};
    if (!list)
        return true;
    size_t count = 0;
    for (const cl_properties *pair = list; *pair; pair += 2) {
        if (!is_known(known, *pair) || find_property(properties, *pair))
            return false;
        properties->words[count++] = pair[0];
        properties->words[count++] = pair[1];
    }
    properties->bytes = (count + 1) * sizeof(cl_properties);
    return true;
}

cl_properties properties_get(const Properties *properties, cl_properties name,
                             cl_properties otherwise)
{
    const cl_properties *pair = find_property(properties, name);
    return pair ? pair[1] : otherwise;
}

cl_int reply_size(Reply reply, size_t size)
{
    REQUIRE(!reply.value || reply.capacity >= size,
            explain(CL_INVALID_VALUE, "the answer has %zu bytes, and there is room for %zu", size,
                    reply.capacity));
    if (reply.size_ret)
        *reply.size_ret = size;
    return CL_SUCCESS;
}

cl_int reply_bytes(Reply reply, const void *data, size_t size)
{
    TRY(reply_size(reply, size));
    if (reply.value && size)
        memcpy(reply.value, data, size);
    return CL_SUCCESS;
}

cl_int reply_string(Reply reply, const char *text)
{
    return text ? reply_bytes(reply, text, strlen(text) + 1) : reply_bytes(reply, "", 1);
}

static size_t list_versioned_words(const char *words, cl_version version, cl_name_version *out)
{
    size_t count = 0;
    for (size_t length; *(words += strspn(words, " ")); words += length, count++) {
        length = strcspn(words, " ");
        if (out) {
            out[count] = (cl_name_version){.version = version};
            memcpy(out[count].name, words, MIN(length, sizeof out->name - 1));
        }
    }
    return count;
}

cl_int reply_versioned_words(Reply reply, const char *words, cl_version version)
{
    TRY(reply_size(reply, list_versioned_words(words, version, NULL) * sizeof(cl_name_version)));
    list_versioned_words(words, version, reply.value);
    return CL_SUCCESS;
}
