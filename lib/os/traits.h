/* Ways in which systems differ, and that code above this layer must heed. Test them with a plain `if`. The
 * build of a system that has other values includes its own header of them in every source. */
#ifndef GJC_OS_TRAITS_H
#define GJC_OS_TRAITS_H

#ifndef GJC_OS_HAS_OWN_TRAITS

/* Whether a child can inherit a kernel lock. */
#define GJC_OS_PASSES_LOCKS 1

/* Whether every file system can rename a file over one that is open. */
#define GJC_OS_REPLACES_OPEN_FILES 1

/* Whether a program that has a file open can keep others from opening, replacing or removing it. */
#define GJC_OS_FILES_CAN_BE_HELD 0

/* Whether the notifier may miss changes, and keeps the directories above what it watches from being renamed.
 */
#define GJC_OS_NOTICES_ARE_PARTIAL 0

/* Whether names such as "con" and "nul" stand for devices in every directory. */
#define GJC_OS_HAS_DEVICE_NAMES 0

/* Whether the names of variables and of programs ignore case. */
#define GJC_OS_NAMES_IGNORE_CASE 0

/* A file that has none of these bits cannot be run. */
#define GJC_OS_MAY_RUN 0111U

/* What may be left off the name of a program. */
#define GJC_OS_PROGRAM_SUFFIX ""

#define GJC_OS_HOME_VARIABLE "HOME"

#endif
#endif
