/**
 * @defgroup oriel-datatype Elements and datatypes
 *
 * Element types, reduction operations, and datatypes that lay elements out in memory.
 *
 * @see @ref oriel "oriel(3)"
 * @{
 */
#ifndef ORIEL_DATATYPE_H
#define ORIEL_DATATYPE_H

#include <oriel/status.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * The types that accumulates work on. They correspond to MPI's predefined datatypes. A pair is a C
 * struct of a value and an index, whose padding is never read or written.
 */
typedef enum oriel_element {
    ORIEL_BYTE = 0,                 /**< A byte that is not a number. */
    ORIEL_BOOL = 1,                 /**< `bool` */
    ORIEL_INT8 = 2,                 /**< `int8_t` */
    ORIEL_INT16 = 3,                /**< `int16_t` */
    ORIEL_INT32 = 4,                /**< `int32_t` */
    ORIEL_INT64 = 5,                /**< `int64_t` */
    ORIEL_UINT8 = 6,                /**< `uint8_t` */
    ORIEL_UINT16 = 7,               /**< `uint16_t` */
    ORIEL_UINT32 = 8,               /**< `uint32_t` */
    ORIEL_UINT64 = 9,               /**< `uint64_t` */
    ORIEL_FLOAT = 10,               /**< `float` */
    ORIEL_DOUBLE = 11,              /**< `double` */
    ORIEL_LONG_DOUBLE = 12,         /**< `long double` */
    ORIEL_FLOAT_COMPLEX = 13,       /**< `float complex` */
    ORIEL_DOUBLE_COMPLEX = 14,      /**< `double complex` */
    ORIEL_LONG_DOUBLE_COMPLEX = 15, /**< `long double complex` */
    ORIEL_SHORT_INT = 16,           /**< A pair of `short` and `int`. */
    ORIEL_INT_INT = 17,             /**< A pair of `int` and `int`. */
    ORIEL_LONG_INT = 18,            /**< A pair of `long` and `int`. */
    ORIEL_FLOAT_INT = 19,           /**< A pair of `float` and `int`. */
    ORIEL_DOUBLE_INT = 20,          /**< A pair of `double` and `int`. */
    ORIEL_LONG_DOUBLE_INT = 21,     /**< A pair of `long double` and `int`. */
    ORIEL_FLOAT_FLOAT = 22,         /**< Fortran's pair of reals. */
    ORIEL_DOUBLE_DOUBLE = 23,       /**< Fortran's pair of double precision numbers. */
    ORIEL_HALF = 24,                /**< IEEE binary16: `_Float16`, or Fortran's `real*2`. */
    ORIEL_QUAD = 25,                /**< IEEE binary128: `_Float128`, or Fortran's `real*16`. */
    ORIEL_HALF_COMPLEX = 26,        /**< A complex number of two binary16 parts. */
    ORIEL_QUAD_COMPLEX = 27         /**< A complex number of two binary128 parts. */
} oriel_element_t;

#ifndef __cplusplus
/** The element for any C integer type: `ORIEL_INTEGER(long)`, `ORIEL_INTEGER(size_t)`. */
#define ORIEL_INTEGER(type)                                                                        \
    ((oriel_element_t)(((type)-1 < (type)1 ? ORIEL_INT8 : ORIEL_UINT8) + (sizeof(type) > 1) +      \
                       (sizeof(type) > 2) + (sizeof(type) > 4)))
#else
#define ORIEL_INTEGER(type)                                                                        \
    static_cast<oriel_element_t>((static_cast<type>(-1) < 1 ? ORIEL_INT8 : ORIEL_UINT8) +          \
                                 (sizeof(type) > 1) + (sizeof(type) > 2) + (sizeof(type) > 4))
#endif

/**
 * What an accumulate does with the target's element. Each value lists the element types that it
 * applies to. Integer arithmetic wraps around.
 */
typedef enum oriel_op {
    ORIEL_OP_REPLACE = 0, /**< Every element type. */
    ORIEL_OP_NO_OP = 1,   /**< Every element type, in the calls that fetch: an atomic read. */
    ORIEL_OP_SUM = 2,     /**< Integer, floating and complex. */
    ORIEL_OP_PROD = 3,    /**< Integer, floating and complex. */
    ORIEL_OP_MIN = 4,     /**< Integer and floating. */
    ORIEL_OP_MAX = 5,     /**< Integer and floating. */
    ORIEL_OP_LAND = 6,    /**< Integer and bool. */
    ORIEL_OP_LOR = 7,     /**< Integer and bool. */
    ORIEL_OP_LXOR = 8,    /**< Integer and bool. */
    ORIEL_OP_BAND = 9,    /**< Integer and byte. */
    ORIEL_OP_BOR = 10,    /**< Integer and byte. */
    ORIEL_OP_BXOR = 11,   /**< Integer and byte. */
    ORIEL_OP_MINLOC = 12, /**< Pairs; a tie keeps the lower index. */
    ORIEL_OP_MAXLOC = 13  /**< Pairs; a tie keeps the lower index. */
} oriel_op_t;

/**
 * A datatype describes a layout of elements in memory. It has the meaning, size, bounds and extent
 * that MPI gives it. It never changes, needs no commit and belongs to no context. The types that it
 * was built from may be freed once it is made. It may itself be freed as soon as the call that uses
 * it returns, even if the operation is not complete.
 *
 * Unless it was built from a resized type, the extent is padded to the strictest alignment among
 * the elements, as a C struct's is.
 *
 * Strides and displacements are in bytes and may be negative. A constructor returns
 * ORIEL_ERR_LIMIT if a size or bound overflows, or if types nest deeper than
 * ORIEL_DATATYPE_MAX_DEPTH.
 */
typedef struct oriel_datatype oriel_datatype_t;

/** How deeply datatype constructors may nest. Later releases may raise the limit. */
#define ORIEL_DATATYPE_MAX_DEPTH 64

/** The most dimensions of a subarray. Later releases may raise the limit. */
#define ORIEL_SUBARRAY_MAX_DIMENSIONS 32

/** Which dimension of an array is contiguous. */
typedef enum oriel_order {
    ORIEL_ORDER_C = 0,      /**< The last. */
    ORIEL_ORDER_FORTRAN = 1 /**< The first. */
} oriel_order_t;

/** @brief The predefined datatype of @p element, which is never freed; NULL if it is unknown. */
const oriel_datatype_t *oriel_datatype_of(oriel_element_t element);

/** @brief Make a datatype of @p count items of type @p item, one extent apart. */
oriel_status_t oriel_datatype_contiguous(size_t count, const oriel_datatype_t *item,
                                         oriel_datatype_t **type_p);

/**
 * @brief Make a datatype of @p count blocks of @p length items that start @p stride bytes apart.
 */
oriel_status_t oriel_datatype_vector(size_t count, size_t length, ptrdiff_t stride,
                                     const oriel_datatype_t *item, oriel_datatype_t **type_p);

/**
 * @brief Make a datatype of @p count blocks; block i has `lengths[i]` items and starts at byte
 * `offsets[i]`.
 */
oriel_status_t oriel_datatype_indexed(size_t count, const size_t *lengths, const ptrdiff_t *offsets,
                                      const oriel_datatype_t *item, oriel_datatype_t **type_p);

/** @brief Like oriel_datatype_indexed(), with the items of block i of type `items[i]`. */
oriel_status_t oriel_datatype_struct(size_t count, const size_t *lengths, const ptrdiff_t *offsets,
                                     const oriel_datatype_t *const *items,
                                     oriel_datatype_t **type_p);

/** @brief Make a datatype with the data of @p item, but another lower bound and extent. */
oriel_status_t oriel_datatype_resized(const oriel_datatype_t *item, ptrdiff_t lower_bound,
                                      ptrdiff_t extent, oriel_datatype_t **type_p);

/**
 * @brief Make a datatype for the block of @p subsizes items that begins at @p starts in an array of
 * @p sizes items.
 *
 * Its extent is that of the whole array.
 *
 * @retval ORIEL_ERR_ARGUMENT  The block does not lie within the array.
 */
oriel_status_t oriel_datatype_subarray(size_t dimensions, const size_t *sizes,
                                       const size_t *subsizes, const size_t *starts,
                                       oriel_order_t order, const oriel_datatype_t *item,
                                       oriel_datatype_t **type_p);

/** @brief Free a datatype that a constructor made. */
oriel_status_t oriel_datatype_free(oriel_datatype_t *type);

/** @brief Get the number of data bytes in one item of @p type, not counting gaps. */
oriel_status_t oriel_datatype_size(const oriel_datatype_t *type, size_t *size_p);

/** @brief Get the lower bound of @p type and its extent, the distance between consecutive items. */
oriel_status_t oriel_datatype_extent(const oriel_datatype_t *type, ptrdiff_t *lower_bound_p,
                                     ptrdiff_t *extent_p);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
