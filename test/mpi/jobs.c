/* usage: jobs SCENARIO
 * Scenarios that need a job of their own, since they concern its start or its end. */
#include "harness.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int count_entries(const char *path)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, NULL);
    CHECK(count > 0);
    for (int i = 0; i < count; i++) {
        free(entries[i]);
    }
    free(entries);
    return count;
}

static void add_to_all(const fixture_t *f)
{
    const int one = 1;
    MPI_Win_fence(0, f->win);
    for (int target = 0; target < f->size; target++) {
        MPI_Accumulate(&one, 1, MPI_INT, target, f->starts[target], 1, MPI_INT, MPI_SUM, f->win);
    }
    MPI_Win_fence(0, f->win);
    CHECK_EQUAL(*(int *)f->base, f->size);
}

static void use_each_flavor(MPI_Comm comm)
{
    for (size_t i = 0; i < FLAVOR_COUNT; i++) {
        fixture_t f = fixture_open(comm, flavors[i], sizeof(int));
        add_to_all(&f);
        fixture_close(&f);
    }
}

/* Prints how many threads and descriptors the process has. */
static void footprint_at_start(char **arguments)
{
    (void)arguments;
    printf("%d %d\n", count_entries("/proc/self/task"), count_entries("/proc/self/fd"));
}

/* The same, before the first window and after. */
static void footprint(char **arguments)
{
    footprint_at_start(arguments);
    use_each_flavor(MPI_COMM_WORLD);
    footprint_at_start(arguments);
}

static int free_at_finalize(MPI_Comm comm, int keyval, void *value, void *arg)
{
    (void)comm;
    (void)keyval;
    (void)arg;
    add_to_all(value);
    fixture_close(value);
    return MPI_SUCCESS;
}

/* Open MPI clears windows up in the order of their handles, which here differs by rank. */
static void leave_open(char **arguments)
{
    (void)arguments;
    static fixture_t left[FLAVOR_COUNT];
    static fixture_t late;
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fixture_t placeholder = fixture_open(MPI_COMM_SELF, MPI_WIN_FLAVOR_ALLOCATE, 1);
    for (int i = 0; i < FLAVOR_COUNT; i++) {
        if (i == rank % FLAVOR_COUNT) {
            fixture_close(&placeholder);
        }
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        left[i] = fixture_open(comm, flavors[i], sizeof(int[2]));
        add_to_all(&left[i]);
    }

    /* An epoch and a datatype are left too. */
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(1, MPI_2INT, &type);
    MPI_Type_commit(&type);
    MPI_Win_lock_all(0, left[0].win);
    MPI_Put((int[2]){0}, 1, type, left[0].right, 0, 1, type, left[0].win);
    MPI_Win_flush_all(left[0].win);
    if (IS_MPICH_4) { /* It would warn of the leak. */
        MPI_Type_free(&type);
    }

    /* Libraries clear up like this, and their windows must still work then. */
    int keyval = MPI_KEYVAL_INVALID;
    late = fixture_open(MPI_COMM_WORLD, MPI_WIN_FLAVOR_CREATE, sizeof(int));
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_at_finalize, &keyval, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, keyval, &late);
}

/* The parents have a context by then, and the children have none. */
static MPI_Comm spawn_and_merge(char **arguments, MPI_Comm *bridge_p)
{
    MPI_Comm bridge = MPI_COMM_NULL;
    MPI_Comm_get_parent(&bridge);
    bool child = bridge != MPI_COMM_NULL;
    if (!child) {
        use_each_flavor(MPI_COMM_WORLD);
        MPI_Info info = MPI_INFO_NULL;
        MPI_Info_create(&info);
        MPI_Info_set(info, "bind_to", "none"); /* The parents may have all the cores. */
        /* Spawned ranks get the launcher's environment, and not their parents'. A layer sees to it
         * that they are served all the same. */
        const char *variable = "OMPI_MCA_mca_base_component_path";
        char path[4096] = "";
        char env[] = "env";
        char *words[] = {env, path, arguments[0], arguments[1], NULL};
        char **command = through_layer() ? &words[2] : words;
        if (!through_layer()) {
            snprintf(path, sizeof(path), "%s=%s", variable, getenv(variable));
        }
        MPI_Comm_spawn(command[0], &command[1], 2, info, 0, MPI_COMM_WORLD, &bridge,
                       MPI_ERRCODES_IGNORE);
        MPI_Info_free(&info);
    }
    MPI_Comm merged = MPI_COMM_NULL;
    MPI_Intercomm_merge(bridge, child, &merged);
    *bridge_p = bridge;
    return merged;
}

static void spawn(char **arguments)
{
    MPI_Comm bridge = MPI_COMM_NULL;
    MPI_Comm merged = spawn_and_merge(arguments, &bridge);
    use_each_flavor(merged);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&bridge);
}

/* Rank 0 goes on to finalize, and the last rank uses its part of the window long after that. */
static void access_late_and_leave_open(MPI_Comm comm)
{
    static fixture_t left;
    left = fixture_open(comm, MPI_WIN_FLAVOR_CREATE, sizeof(int));
    if (left.rank == left.size - 1) {
        const int written = 7;
        int read = 0;
        usleep(500000);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, left.win);
        MPI_Put(&written, 1, MPI_INT, 0, 0, 1, MPI_INT, left.win);
        MPI_Win_flush(0, left.win);
        MPI_Get(&read, 1, MPI_INT, 0, 0, 1, MPI_INT, left.win);
        MPI_Win_unlock(0, left.win);
        CHECK(read == written);
    }
}

static void spawn_and_leave_open(char **arguments)
{
    MPI_Comm bridge = MPI_COMM_NULL;
    MPI_Comm merged = spawn_and_merge(arguments, &bridge);
    access_late_and_leave_open(merged);
    MPI_Comm_free(&merged);
    MPI_Comm_free(&bridge);
}

/* The command is found through the info's working directory alone. */
static void spawn_in_directory(char **arguments)
{
    MPI_Comm bridge = MPI_COMM_NULL;
    MPI_Comm_get_parent(&bridge);
    if (bridge == MPI_COMM_NULL) {
        char *name = strrchr(arguments[0], '/');
        *name++ = '\0';
        MPI_Info info = MPI_INFO_NULL;
        MPI_Info_create(&info);
        MPI_Info_set(info, "wdir", arguments[0]);
        MPI_Comm_spawn(name, &arguments[1], 1, info, 0, MPI_COMM_WORLD, &bridge,
                       MPI_ERRCODES_IGNORE);
        MPI_Info_free(&info);
    } else {
        use_each_flavor(MPI_COMM_WORLD);
    }
    MPI_Comm_disconnect(&bridge);
}

/* Succeeds where the host can spawn at all. It makes no window. */
static void spawn_alone(char **arguments)
{
    MPI_Comm bridge = MPI_COMM_NULL;
    MPI_Comm_get_parent(&bridge);
    if (bridge == MPI_COMM_NULL) {
        MPI_Comm_spawn(arguments[0], &arguments[1], 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &bridge,
                       MPI_ERRCODES_IGNORE);
    }
    MPI_Comm_disconnect(&bridge);
}

static int *kept[2];

static void use_kept_memory(void)
{
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        CHECK_EQUAL(*kept[i], 7);
        *(volatile int *)kept[i] = 8;
    }
}

/* Programs print results from such memory after MPI_Finalize. One block has been in a window. */
static void keep_memory(char **arguments)
{
    (void)arguments;
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        MPI_Alloc_mem(1 << 16, MPI_INFO_NULL, &kept[i]);
        *kept[i] = 7;
    }
    MPI_Win win = MPI_WIN_NULL;
    MPI_Win_create(kept[0], sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    check_served(win);
    MPI_Win_free(&win);
    CHECK_EQUAL(atexit(use_kept_memory), 0);
}

/* Ranks append to the file that is named. The host may make windows of its own for the pointer, and
 * waits for the requests among Oriel's. */
static void shared_file_pointer(char **arguments)
{
    fixture_t f = fixture_open(MPI_COMM_WORLD, MPI_WIN_FLAVOR_ALLOCATE, sizeof(int));
    const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    const int one = 1;
    MPI_File file = MPI_FILE_NULL;
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(f.comm, arguments[2], mode, MPI_INFO_NULL, &file);
    MPI_File_write_ordered(file, &f.rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_shared(file, &one, 1, MPI_INT, MPI_STATUS_IGNORE);

    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Win_lock_all(0, f.win);
    MPI_File_iwrite_shared(file, &one, 1, MPI_INT, &requests[0]);
    MPI_Rput(&one, 1, MPI_INT, f.right, 0, 1, MPI_INT, f.win, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_File_sync(file);
    fixture_settle(&f);
    MPI_File_sync(file);
    MPI_Win_unlock_all(f.win);
    CHECK_EQUAL(*(int *)f.base, one);

    for (int i = 0; i < 3 * f.size; i++) {
        int value = -1;
        MPI_File_read_at(file, i * (MPI_Offset)sizeof(int), &value, 1, MPI_INT, MPI_STATUS_IGNORE);
        CHECK_EQUAL(value, i < f.size ? i : one);
    }
    MPI_File_close(&file);
    fixture_close(&f);
}

/* Under the default handler. */
static void put_out_of_range(char **arguments)
{
    (void)arguments;
    const int value = 0;
    fixture_t f = fixture_open(MPI_COMM_WORLD, MPI_WIN_FLAVOR_ALLOCATE, 100);
    MPI_Win_set_name(f.win, "the halo");
    MPI_Win_lock_all(0, f.win);
    MPI_Put(&value, 1, MPI_INT, f.right, 12345, 1, MPI_INT, f.win);
}

/* Rank 1 keeps the others waiting until the file that is named exists. */
static void fence_late(char **arguments)
{
    fixture_t f = fixture_open(MPI_COMM_WORLD, MPI_WIN_FLAVOR_ALLOCATE, sizeof(int));
    MPI_Win_set_name(f.win, "late");
    while (f.rank == 1 && access(arguments[2], F_OK) != 0) {
        usleep(10000);
    }
    MPI_Win_fence(0, f.win);
    MPI_Put(&f.rank, 1, MPI_INT, f.right, 0, 1, MPI_INT, f.win);
    MPI_Win_fence(0, f.win);
    CHECK_EQUAL(*(int *)f.base, f.left);
    fixture_close(&f);
}

static bool has_line(const char *path, const char *text)
{
    FILE *file = fopen(path, "r");
    CHECK(file != NULL);
    char line[4096];
    bool found = false;
    while (!found && fgets(line, sizeof(line), file) != NULL) {
        found = strstr(line, text) != NULL;
    }
    CHECK_EQUAL(fclose(file), 0);
    return found;
}

/* Holds the caller up, if it is @p late, until the job's standard error has @p text. */
static void await_report(bool late, const char *path, const char *text)
{
    describe("waiting for '%s'", text);
    for (int naps = 0; late && !has_line(path, text); naps++) {
        CHECK(naps < 3000);
        usleep(10000);
    }
}

/* The job's last rank is rank 0 of the windows. It is late for two, and for a request's lock. The
 * arguments name the job's standard error and its profile, which only the other rank's stalls fill.
 */
static void always_late(char **arguments)
{
    const char *no_creation = "\"create\": 0}";
    int rank = 0;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
    MPI_Comm_rank(comm, &rank);
    printf("%d %d\n", rank, (int)getpid());

    await_report(rank == 0, arguments[2], "not heard from rank 0 [");
    CHECK(rank != 0 || has_line(arguments[3], no_creation));
    fixture_t f = fixture_open(comm, MPI_WIN_FLAVOR_ALLOCATE, sizeof(int));
    MPI_Win_set_name(f.win, "late");
    MPI_Win second = MPI_WIN_NULL;
    await_report(rank == 0, arguments[2], "rank 0 has not reached it");
    CHECK(rank != 0 || !has_line(arguments[3], no_creation));
    MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &second);
    MPI_Win_free(&second);

    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, f.win);
        MPI_Get(&(int){0}, 1, MPI_INT, 0, 0, 1, MPI_INT, f.win);
        MPI_Win_flush(0, f.win);
    }
    MPI_Barrier(comm);
    await_report(rank == 0, arguments[2], "in a request");
    if (rank != 0) {
        int value = 0;
        int index = 0;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, f.win);
        MPI_Rget(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, f.win, &request);
        MPI_Waitany(1, &request, &index, MPI_STATUS_IGNORE);
    }
    MPI_Win_unlock(0, f.win);
    fixture_close(&f);
    MPI_Comm_free(&comm);
}

static int send_at_finalize(MPI_Comm comm, int keyval, void *value, void *arg)
{
    (void)comm, (void)keyval, (void)value, (void)arg;
    return MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
}

/* The two halves of the job share no window, and its last rank has none. Rank 1 ends late, and only
 * once rank 0 is in MPI_Finalize. */
static void windows_apart(char **arguments)
{
    (void)arguments;
    int rank = 0;
    int size = 0;
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split(MPI_COMM_WORLD, rank < size - 1 ? rank % 2 : MPI_UNDEFINED, -rank, &half);
    if (half != MPI_COMM_NULL) {
        use_each_flavor(half);
        MPI_Comm_free(&half);
    }
    if (rank == 0) {
        int keyval = MPI_KEYVAL_INVALID;
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, send_at_finalize, &keyval, NULL);
        MPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
        MPI_Comm_free_keyval(&keyval);
    } else if (rank == 1) {
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        usleep(100000);
    }
}

/* For a job in which some rank cannot start Oriel. */
static void refused_on_all(char **arguments)
{
    (void)arguments;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    for (int attempt = 0; attempt < 2; attempt++) {
        MPI_Win win = MPI_WIN_NULL;
        CHECK_CLASS(MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win),
                    creation_class(MPI_ERR_INFO_VALUE));
    }
}

/* Shared memory that has run out is an error when the window is made, not a signal later. */
static void shared_memory_runs_out(char **arguments)
{
    (void)arguments;
    const struct rlimit limit = {.rlim_cur = 64 << 20, .rlim_max = 64 << 20};
    CHECK_EQUAL(setrlimit(RLIMIT_FSIZE, &limit), 0);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    void *base = NULL;
    MPI_Win win = MPI_WIN_NULL;
    CHECK_CLASS(MPI_Win_allocate_shared(128 << 20, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win),
                MPI_ERR_RMA_SHARED);
    use_each_flavor(MPI_COMM_WORLD);
}

/* Prints whether an allocate window maps the memory of the next rank. */
static void report_mapping(char **arguments)
{
    (void)arguments;
    fixture_t f = fixture_open(MPI_COMM_WORLD, MPI_WIN_FLAVOR_ALLOCATE, 8);
    MPI_Aint size = 0;
    int unit = 0;
    void *base = NULL;
    MPI_Win_shared_query(f.win, f.right, &size, &unit, &base);
    if (f.rank == 0) {
        puts(size > 0 ? "mapped" : "not mapped");
    }
    fixture_close(&f);
}

#if HAS_SESSIONS
/* The host starts and ends twice. The second session leaves a window open. */
static void sessions(void)
{
    int *lasting = NULL; /* from one session to the next */
    /* MPICH 4.0 crashes when it starts again, so it has only the second. */
    for (int round = IS_MPICH_4; round < 2; round++) {
        static fixture_t left;
        MPI_Session session = MPI_SESSION_NULL;
        MPI_Group group = MPI_GROUP_NULL;
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
        MPI_Comm_create_from_group(group, "oriel", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        MPI_Group_free(&group);
        use_each_flavor(comm);
        if (lasting == NULL) {
            MPI_Alloc_mem(sizeof(*lasting), MPI_INFO_NULL, &lasting);
            *lasting = 7;
        }
        if (round == 1) {
            CHECK_EQUAL(*lasting, 7);
            MPI_Free_mem(lasting);
            left = fixture_open(comm, MPI_WIN_FLAVOR_CREATE, sizeof(int));
            add_to_all(&left);
            access_late_and_leave_open(comm);
        }
        MPI_Comm_free(&comm);
        MPI_Session_finalize(&session);
    }
}
#endif

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(char **arguments);
    } scenarios[] = {
        {"footprint_at_start", footprint_at_start},
        {"footprint", footprint},
        {"leave_open", leave_open},
        {"spawn", spawn},
        {"spawn_and_leave_open", spawn_and_leave_open},
        {"spawn_in_directory", spawn_in_directory},
        {"spawn_alone", spawn_alone},
        {"keep_memory", keep_memory},
        {"shared_file_pointer", shared_file_pointer},
        {"put_out_of_range", put_out_of_range},
        {"fence_late", fence_late},
        {"always_late", always_late},
        {"windows_apart", windows_apart},
        {"refused_on_all", refused_on_all},
        {"shared_memory_runs_out", shared_memory_runs_out},
        {"report_mapping", report_mapping},
    };
    CHECK(argc >= 2);
    describe("%s", argv[1]);
#if HAS_SESSIONS
    if (strcmp(argv[1], "sessions") == 0) {
        sessions();
        return EXIT_SUCCESS;
    }
#endif
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            MPI_Init(NULL, NULL);
            scenarios[i].run(argv);
            MPI_Finalize();
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
