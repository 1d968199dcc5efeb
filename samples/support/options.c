#include "support/options.h"

#include "support/basics.h"
#include "support/count.h"
#include "support/gnuplot.h"

#include <argp.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 32, MOST_STEPS = 1000000000, KEY_VIEW = 256, KEY_CAMERA, FIRST_KEY };

typedef struct parser {
    sample_option options[MOST_OPTIONS];
    struct argp_option
        listed[MOST_OPTIONS + 5]; /* with --view, --camera, two headings and the end */
    int option_count, listed_count;
    shared_options chosen;
} parser;

static void list(parser *p, struct argp_option entry)
{
    p->listed[p->listed_count++] = entry;
}

static void list_options(parser *p, const sample_option *options)
{
    for (const sample_option *at = options; at->name && p->option_count < MOST_OPTIONS; at++) {
        list(p, (struct argp_option){at->name, FIRST_KEY + p->option_count, at->value_name,
                                     .doc = at->help});
        p->options[p->option_count++] = *at;
    }
}

static void parse_value(struct argp_state *state, const sample_option *option, const char *text)
{
    char *end = NULL;
    if (option->count) {
        *option->count = parse_count(state, option->name, text, option->least, option->most);
    } else if (option->positive) {
        *option->positive = strtof(text, &end);
        if (*end || !isfinite(*option->positive) || *option->positive <= 0) {
            argp_error(state, "--%s is '%s': it takes a number above 0", option->name, text);
        }
    } else if (strcmp(option->name, "plot") == 0 && !gnuplot_terminal(text)) {
        argp_error(state, "--plot is '%s': it takes a name ending in .svg, .png or .pdf", text);
    } else if (*text) {
        *option->text = text;
    } else {
        argp_error(state, "--%s is empty: it takes %s", option->name, option->value_name);
    }
}

static camera parse_camera(struct argp_state *state, const char *text)
{
    float values[6] = {0};
    const char *at = text;
    for (int k = 0; k < 6; k++) {
        char *end = NULL;
        values[k] = strtof(at, &end);
        if (end == at || *end != (k < 5 ? ',' : '\0') || !(fabsf(values[k]) <= 1e6F) ||
            (k == 3 && values[k] <= 0)) {
            argp_error(state,
                       "--camera is '%s': it takes X,Y,Z,RADIUS,YAW,PITCH, with a radius above 0",
                       text);
        }
        at = end + 1;
    }
    return (camera){{values[0], values[1], values[2]}, values[3], values[4], values[5]};
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    parser *p = state->input;
    if (key == KEY_VIEW) {
        p->chosen.view = true;
    } else if (key == KEY_CAMERA) {
        p->chosen.camera = parse_camera(state, text);
    } else if (key >= FIRST_KEY && key < FIRST_KEY + p->option_count) {
        parse_value(state, &p->options[key - FIRST_KEY], text);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

shared_options parse_options(int argc, char **argv, const sample_def *def)
{
    parser p = {.chosen = {.bodies = def->bodies, .png_width = 1200, .png_rays = 5}};
    shared_options *chosen = &p.chosen;
    char *bodies_help = format_text("How many bodies (default: %d)", def->bodies);
    const sample_option running[] = {
        {"bodies", "N", bodies_help, .count = &chosen->bodies, def->least_bodies, def->most_bodies},
        {"steps", "N", "Stop after this many steps (default: when the result is in)",
         .count = &chosen->steps, 1, MOST_STEPS},
        {"threads", "N", "How many threads (default: SCREE_THREADS, or all processors)",
         .count = &chosen->threads, 1, 4096},
        {0}};
    const sample_option seeing[] = {
        {"png", "FILE", "Leave a picture of the last step", .text = &chosen->png},
        {"png-width", "N", "Its width in pixels (default: 1200)", .count = &chosen->png_width, 16,
         16384},
        {"png-rays", "N", "Its rays a pixel: more are smoother (default: 5)",
         .count = &chosen->png_rays, 1, 1024},
        {"vtk", "DIR", "Write a time series for ParaView", .text = &chosen->vtk},
        {"vtk-every", "N", "Steps between its frames (default: for about 50 frames)",
         .count = &chosen->vtk_every, 1, MOST_STEPS},
        {0}};
    const sample_option plotting[] = {{"plot", "FILE",
                                       "Draw the result beside theory: .svg, .png or .pdf",
                                       .text = &chosen->plot},
                                      {0}};

    list_options(&p, running);
    if (def->options) {
        list(&p, (struct argp_option){.doc = "This sample:"});
        list_options(&p, def->options);
    }
    list(&p, (struct argp_option){.doc = "Seeing it:"});
    list(&p,
         (struct argp_option){"view", KEY_VIEW, .doc = "Watch in a window, until it is closed"});
    list(&p,
         (struct argp_option){"camera", KEY_CAMERA, "X,Y,Z,RADIUS,YAW,PITCH",
                              .doc = "Look at a point, and see RADIUS metres above and below it"});
    list_options(&p, seeing);
    if (def->plots) {
        list_options(&p, plotting);
    }

    argp_err_exit_status = 2;
    argp_parse(&(struct argp){p.listed, parse_option, .doc = def->about}, argc, argv, 0, NULL, &p);
    free(bodies_help);
    return p.chosen;
}
