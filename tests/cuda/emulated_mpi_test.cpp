// What only an emulated GPU can show of the exchange of halos.
#include <cuda_runtime.h>

#include "tests/mpi/splits.hpp"
#include "tests/support/catch.hpp"

using namespace ql;
using namespace ql::test;

TEST_CASE("the interior of a Dslash is queued before the CPU waits for its faces", "[gpu]") {
  const Host host = parallel_host(usual_dims(), "backend=cuda ranks=1,1,1,2");
  const auto in = host.field("");
  const auto out = host.field("");
  const auto waits_for = [&](int applications) {
    gpu::counts() = {};
    for (int i = 0; i < applications; ++i) ok(ql_field_apply(host.op.get(), QL_M, out.get(), in.get()));
    return gpu::counts().waits;
  };
  waits_for(1);
  CHECK(waits_for(2) == 0);
  CHECK(gpu::counts().downloads == 4);
}
