/* Included first, this adds a member ahead of nearly all others of ompi_communicator_t. A component
 * built with it disagrees with the host about that structure, as one for Open MPI 5.0.6 does with
 * 5.0.7. */
#define c_name added[sizeof(void *)], c_name
