/* A verifier reads its case from the environment, so that one compilation serves all cases. */
c_code {
    static const char *option(const char *name)
    {
        return getenv(name) != NULL ? getenv(name) : "";
    }

    /* "02" is the set of the ranks 0 and 2. */
    static int ranks_in(const char *name)
    {
        int set = 0;
        for (const char *digit = option(name); *digit != '\0'; digit++) {
            set |= 1 << (*digit - '0');
        }
        return set;
    }

    /* "01,20" is the set of the pairs from 0 to 1 and from 2 to 0, of at most four ranks. */
    static int pairs_in(const char *name)
    {
        int set = 0;
        for (size_t i = 0; i < strlen(option(name)); i += 3) {
            set |= 1 << (4 * (option(name)[i] - '0') + option(name)[i + 1] - '0');
        }
        return set;
    }

    static int planted(const char *flaw)
    {
        return strcmp(option("FLAW"), flaw) == 0;
    }
}

#define HAS(set, member) ((((set) >> (member)) & 1) == 1)

/* Named, since the verifier reports an assertion by its text. */
hidden byte exclusion;
#define EXCLUSION(holds) exclusion = (holds); assert(exclusion)
hidden byte no_deadlock;
#define NO_DEADLOCK(holds) no_deadlock = (holds); assert(no_deadlock)
