/* Joins the page's markup, style and scripts, which the assembler embeds, with a report's data. */
#include "cli/report/report.h"

#define EMBED(name, file)                                    \
    __asm__(".pushsection .rodata\n" #name ":\n"             \
            ".incbin \"" CRULLER_PAGE_FOLDER "/" file "\"\n" \
            ".byte 0\n.popsection");                         \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_markup, "page.html");
EMBED(page_style, "page.css");
EMBED(page_widgets, "widgets.js");
EMBED(page_script, "page.js");

/* With no "<", users' text cannot end the element that holds it. */
static int append_json(const char *text, size_t size, void *out)
{
    for (const char *end = text + size, *bracket; text < end; text = bracket + 1) {
        if (!(bracket = memchr(text, '<', (size_t)(end - text)))) {
            buffer_append(out, text, (size_t)(end - text));
            break;
        }
        buffer_append(out, text, (size_t)(bracket - text));
        buffer_puts(out, "\\u003c");
    }
    return 0;
}

void page_write(Job *job, const json_t *data, Buffer *out)
{
    const char *head_end = strstr(page_markup, "</head>");
    const char *body_end = strstr(head_end, "</body>");
    buffer_printf(out,
                  "%.*s<style>\n%s</style>\n%.*s<script id=\"data\" type=\"application/json\">",
                  (int)(head_end - page_markup), page_markup, page_style,
                  (int)(body_end - head_end), head_end);
    if (json_dump_callback(data, append_json, out, JSON_COMPACT))
        job_out_of_memory(job);
    buffer_printf(out, "</script>\n<script>\n%s\n%s</script>\n%s", page_widgets, page_script,
                  body_end);
}
