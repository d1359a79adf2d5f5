/* MILC includes this header, and needs nothing from it that quda_milc_interface.h does not have. */
#include "quda_milc_interface.h"
