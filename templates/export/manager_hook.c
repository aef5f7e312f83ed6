/* Linked into a compiled interactor or checker for CMS: see manager.py.in. The linker sends each open to __wrap_. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *in_memory(const char *path) { /* where the manager keeps a feedback file of this name */
    char key[300];
    if (!path) return path;
    const char *slash = strrchr(path, '/');
    snprintf(key, sizeof key, "BON_FILE_%s", slash ? slash + 1 : path);
    return getenv(key) ? getenv(key) : path;
}

static void back_to_manager(int code, void *unused) {
    char text[16];
    const char *manager = getenv("BON_MANAGER");
    (void) unused;
    snprintf(text, sizeof text, "%d", code & 255);
    fflush(NULL);
    /* Python would take a standard stream that is closed, as testlib leaves stdin, for its first file. */
    for (int descriptor = 0; descriptor < 3; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR);
    if (manager) execl(manager, manager, "--ended", text, (char *) NULL);
}

/* What is registered first runs last, so the program's own streams have been flushed by then. */
__attribute__((constructor(101))) static void hook(void) { on_exit(back_to_manager, NULL); }

#ifdef __cplusplus
extern "C" {
#endif
FILE *__real_fopen(const char *, const char *);
FILE *__real_freopen(const char *, const char *, FILE *);
int __real_open(const char *, int, ...);

FILE *__wrap_fopen(const char *path, const char *mode) { return __real_fopen(in_memory(path), mode); }
FILE *__wrap_fopen64(const char *path, const char *mode) { return __real_fopen(in_memory(path), mode); }
FILE *__wrap_freopen(const char *path, const char *mode, FILE *file) { return __real_freopen(in_memory(path), mode, file); }
int __wrap_open(const char *path, int flags, ...) { return __real_open(in_memory(path), flags, 0600); }
#ifdef __cplusplus
}
#endif
