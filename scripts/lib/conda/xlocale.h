/* glibc 2.26 folded this header into <locale.h>. */
#include <locale.h>
