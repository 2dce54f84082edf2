/* opener LIBRARY SYMBOL WORD: opens a library privately, as an interpreter does, and calls it. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    void *function = dlsym(library != NULL ? library : RTLD_DEFAULT, argv[2]);
    if (function == NULL) {
        fprintf(stderr, "there is no %s\n", argv[2]);
        return 1;
    }
    if (strcmp(argv[2], "main") == 0) {
        return ((int (*)(int, char **))function)(argc, argv);
    }
    return ((int (*)(int *, char ***))function)(&argc, &argv);
}
