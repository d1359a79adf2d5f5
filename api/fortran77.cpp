// Generated from quarkline.h by scripts/generate_fortran.py.
// clang-format off
#include "api/fortran77.hpp"

using namespace ql::api::fortran77;

extern "C" {

QL_API void ql_last_error_(char* text, std::size_t text_length) {
  pad_into(text, text_length, ql_last_error());
}

QL_API void ql_version_(char* text, std::size_t text_length) {
  pad_into(text, text_length, ql_version());
}

QL_API void ql_colours_(int* colours, int* status) {
  *status = guarded(__func__, [&] { return ql_colours(colours); });
}

QL_API void ql_lattice_create_(ql_lattice** out, const int* dims, const char* options, int* status,
    std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_lattice_create(out, dims, TrimmedText(options,
      options_length).c_str()); });
}

QL_API void ql_lattice_create_mpi_(ql_lattice** out, const int* dims, const int* comm, const int* ranks,
    const int* coords, const char* options, int* status, std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_lattice_create_mpi_f(out, dims, *comm, unless_negative(ranks),
      unless_negative(coords), TrimmedText(options, options_length).c_str()); });
}

QL_API void ql_lattice_local_(ql_lattice* const* lattice, int* extent, int* origin, int* status) {
  *status = guarded(__func__, [&] { return ql_lattice_local(*lattice, extent, origin); });
}

QL_API void ql_lattice_backend_(ql_lattice* const* lattice, char* name, int* status, std::size_t name_length) {
  *status = guarded(__func__, [&] { return ql_lattice_backend(*lattice, TextResult(name, name_length).target()); });
}

QL_API void ql_lattice_set_log_(ql_lattice* const* lattice, LogSubroutine function, int* status) {
  *status = guarded(__func__, [&] { return ql_lattice_set_log(*lattice, relay_log,
      reinterpret_cast<void*>(function)); });
}

QL_API void ql_lattice_set_interrupt_(ql_lattice* const* lattice, InterruptFunction function, int* status) {
  *status = guarded(__func__, [&] { return ql_lattice_set_interrupt(*lattice, relay_interrupt,
      reinterpret_cast<void*>(function)); });
}

QL_API void ql_layout_create_(ql_layout** out, ql_lattice* const* lattice, const char* options, int* status,
    std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_layout_create(out, *lattice, TrimmedText(options,
      options_length).c_str()); });
}

QL_API void ql_layout_set_(ql_layout* const* layout, const char* key, const double* value, int* status,
    std::size_t key_length) {
  *status = guarded(__func__, [&] { return ql_layout_set(*layout, TrimmedText(key, key_length).c_str(), *value); });
}

QL_API void ql_layout_set_sites_(ql_layout* const* layout, const int* table, const int* base, int* status) {
  *status = guarded(__func__, [&] { return ql_layout_set_sites(*layout, table, *base); });
}

QL_API void ql_layout_set_gammas_(ql_layout* const* layout, const double* gammas, const char* order, int* status,
    std::size_t order_length) {
  *status = guarded(__func__, [&] { return ql_layout_set_gammas(*layout, gammas, TrimmedText(order,
      order_length).c_str()); });
}

QL_API void ql_gauge_create_(ql_gauge** out, ql_lattice* const* lattice, const char* options, int* status,
    std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_gauge_create(out, *lattice, TrimmedText(options,
      options_length).c_str()); });
}

QL_API void ql_gauge_import_(ql_gauge* const* gauge, ql_layout* const* layout, const void* links, int* status) {
  *status = guarded(__func__, [&] { return ql_gauge_import(*gauge, *layout, links); });
}

QL_API void ql_gauge_export_(ql_gauge* const* gauge, ql_layout* const* layout, void* links, int* status) {
  *status = guarded(__func__, [&] { return ql_gauge_export(*gauge, *layout, links); });
}

QL_API void ql_file_dims_(const char* path, int* dims, int* status, std::size_t path_length) {
  *status = guarded(__func__, [&] { return ql_file_dims(TrimmedText(path, path_length).c_str(), dims); });
}

QL_API void ql_gauge_read_(ql_gauge* const* gauge, const char* path, const char* options, int* status,
    std::size_t path_length, std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_gauge_read(*gauge, TrimmedText(path, path_length).c_str(),
      TrimmedText(options, options_length).c_str()); });
}

QL_API void ql_gauge_write_(ql_gauge* const* gauge, const char* path, const char* options, int* status,
    std::size_t path_length, std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_gauge_write(*gauge, TrimmedText(path, path_length).c_str(),
      TrimmedText(options, options_length).c_str()); });
}

QL_API void ql_gauge_heatbath_(ql_gauge* const* gauge, const char* options, int* status,
    std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_gauge_heatbath(*gauge, TrimmedText(options, options_length).c_str());
      });
}

QL_API void ql_gauge_smear_(ql_gauge* const* out, ql_gauge* const* in, const char* options, int* status,
    std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_gauge_smear(*out, *in, TrimmedText(options, options_length).c_str());
      });
}

QL_API void ql_gauge_fix_(ql_gauge* const* out, ql_gauge* const* in, const char* options, void* transformation,
    int* status, std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_gauge_fix(*out, *in, TrimmedText(options, options_length).c_str(),
      transformation); });
}

QL_API void ql_gauge_fatten_(ql_gauge* const* fat, ql_gauge* const* naik, ql_gauge* const* in, const char* options,
    int* status, std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_gauge_fatten(*fat, *naik, *in, TrimmedText(options,
      options_length).c_str()); });
}

QL_API void ql_gauge_flow_(ql_gauge* const* out, ql_gauge* const* in, const char* options, int* status,
    std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_gauge_flow(*out, *in, TrimmedText(options, options_length).c_str());
      });
}

QL_API void ql_gauge_field_strength_(ql_gauge* const* gauge, double* energy, double* charge, int* status) {
  *status = guarded(__func__, [&] { return ql_gauge_field_strength(*gauge, energy, charge); });
}

QL_API void ql_gauge_plaquette_(ql_gauge* const* gauge, double* plaquette, int* status) {
  *status = guarded(__func__, [&] { return ql_gauge_plaquette(*gauge, plaquette); });
}

QL_API void ql_operator_create_(ql_operator** out, ql_gauge* const* gauge, const char* options, int* status,
    std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_operator_create(out, *gauge, TrimmedText(options,
      options_length).c_str()); });
}

QL_API void ql_operator_set_(ql_operator* const* op, const char* key, const double* value, int* status,
    std::size_t key_length) {
  *status = guarded(__func__, [&] { return ql_operator_set(*op, TrimmedText(key, key_length).c_str(), *value); });
}

QL_API void ql_operator_set_links_(ql_operator* const* op, const char* role, ql_gauge* const* gauge, int* status,
    std::size_t role_length) {
  *status = guarded(__func__, [&] { return ql_operator_set_links(*op, TrimmedText(role, role_length).c_str(),
      *gauge); });
}

QL_API void ql_apply_(ql_operator* const* op, const int* part, ql_layout* const* layout, const int* count,
    void* out, const void* in, int* status) {
  *status = guarded(__func__, [&] { return ql_apply(*op, *part, *layout, *count, out, in); });
}

QL_API void ql_operator_check_(ql_operator* const* op, const int* part, ql_layout* const* layout,
    const void* result, const void* in, double* difference, int* status) {
  *status = guarded(__func__, [&] { return ql_operator_check(*op, *part, *layout, result, in, difference); });
}

QL_API void ql_solver_create_(ql_solver** out, ql_operator* const* op, const char* options, int* status,
    std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_solver_create(out, *op, TrimmedText(options, options_length).c_str());
      });
}

QL_API void ql_solver_set_(ql_solver* const* solver, const char* key, const double* value, int* status,
    std::size_t key_length) {
  *status = guarded(__func__, [&] { return ql_solver_set(*solver, TrimmedText(key, key_length).c_str(), *value); });
}

QL_API void ql_solver_configure_(ql_solver* const* solver, const char* options, int* status,
    std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_solver_configure(*solver, TrimmedText(options,
      options_length).c_str()); });
}

QL_API void ql_solve_(ql_solver* const* solver, ql_layout* const* layout, const int* count, void* x, const void* b,
    int* status) {
  *status = guarded(__func__, [&] { return ql_solve(*solver, *layout, *count, x, b); });
}

QL_API void ql_solve_shifts_(ql_solver* const* solver, ql_layout* const* layout, const int* count,
    const double* shifts, const double* tolerances, void* x, const void* b, int* status) {
  *status = guarded(__func__, [&] { return ql_solve_shifts(*solver, *layout, *count, shifts,
      unless_negative(tolerances), x, b); });
}

QL_API void ql_solver_setup_(ql_solver* const* solver, int* status) {
  *status = guarded(__func__, [&] { return ql_solver_setup(*solver); });
}

QL_API void ql_solver_write_setup_(ql_solver* const* solver, const char* path, int* status,
    std::size_t path_length) {
  *status = guarded(__func__, [&] { return ql_solver_write_setup(*solver, TrimmedText(path, path_length).c_str());
      });
}

QL_API void ql_solver_read_setup_(ql_solver* const* solver, const char* path, int* status,
    std::size_t path_length) {
  *status = guarded(__func__, [&] { return ql_solver_read_setup(*solver, TrimmedText(path, path_length).c_str());
      });
}

QL_API void ql_eigensolve_(ql_solver* const* solver, ql_layout* const* layout, const int* count, double* values,
    void* vectors, int* status) {
  *status = guarded(__func__, [&] { return ql_eigensolve(*solver, *layout, *count, values, vectors); });
}

QL_API void ql_solver_deflate_(ql_solver* const* solver, ql_layout* const* layout, const int* count,
    const void* vectors, int* status) {
  *status = guarded(__func__, [&] { return ql_solver_deflate(*solver, *layout, *count, vectors); });
}

QL_API void ql_solver_get_(ql_solver* const* solver, const char* key, double* value, int* status,
    std::size_t key_length) {
  *status = guarded(__func__, [&] { return ql_solver_get(*solver, TrimmedText(key, key_length).c_str(), value); });
}

QL_API void ql_solver_get_at_(ql_solver* const* solver, const char* key, const int* index, double* value,
    int* status, std::size_t key_length) {
  *status = guarded(__func__, [&] { return ql_solver_get_at(*solver, TrimmedText(key, key_length).c_str(), *index,
      value); });
}

QL_API void ql_gauge_action_(ql_gauge* const* gauge, const char* options, ql_layout* const* layout, double* value,
    void* force, int* status, std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_gauge_action(*gauge, TrimmedText(options, options_length).c_str(),
      *layout, value, force); });
}

QL_API void ql_gauge_loops_(ql_gauge* const* gauge, const char* loops, const int* count, const double* weights,
    ql_layout* const* layout, double* value, void* force, int* status, std::size_t loops_length) {
  *status = guarded(__func__, [&] { return ql_gauge_loops(*gauge, TrimmedText(loops, loops_length).c_str(), *count,
      weights, *layout, value, force); });
}

QL_API void ql_gauge_clover_force_(ql_gauge* const* gauge, ql_layout* const* layout, void* force,
    const void* tensor, int* status) {
  *status = guarded(__func__, [&] { return ql_gauge_clover_force(*gauge, *layout, force, tensor); });
}

QL_API void ql_gauge_update_(ql_gauge* const* gauge, ql_layout* const* layout, const double* step,
    const void* momenta, int* status) {
  *status = guarded(__func__, [&] { return ql_gauge_update(*gauge, *layout, *step, momenta); });
}

QL_API void ql_gauge_reunitarise_(ql_gauge* const* gauge, double* change, int* status) {
  *status = guarded(__func__, [&] { return ql_gauge_reunitarise(*gauge, change); });
}

QL_API void ql_force_(ql_operator* const* op, const int* part, ql_layout* const* layout, const int* count,
    const double* weights, void* force, const void* y, const void* x, int* status) {
  *status = guarded(__func__, [&] { return ql_force(*op, *part, *layout, *count, weights, force, y, x); });
}

QL_API void ql_site_log_det_(ql_operator* const* op, const int* part, ql_layout* const* layout, double* value,
    void* force, int* status) {
  *status = guarded(__func__, [&] { return ql_site_log_det(*op, *part, *layout, value, force); });
}

QL_API void ql_force_add_(ql_operator* const* op, const int* part, ql_layout* const* layout, const int* count,
    const double* weights, const void* y, const void* x, int* status) {
  *status = guarded(__func__, [&] { return ql_force_add(*op, *part, *layout, *count, weights, y, x); });
}

QL_API void ql_force_add_log_det_(ql_operator* const* op, const int* part, const double* weight, int* status) {
  *status = guarded(__func__, [&] { return ql_force_add_log_det(*op, *part, *weight); });
}

QL_API void ql_force_finish_(ql_operator* const* op, ql_layout* const* layout, void* force, void* clover_force,
    int* status) {
  *status = guarded(__func__, [&] { return ql_force_finish(*op, *layout, force, clover_force); });
}

QL_API void ql_field_create_(ql_field** out, ql_operator* const* op, const char* options, int* status,
    std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_field_create(out, *op, TrimmedText(options, options_length).c_str());
      });
}

QL_API void ql_field_import_(ql_field* const* field, ql_layout* const* layout, const void* data, int* status) {
  *status = guarded(__func__, [&] { return ql_field_import(*field, *layout, data); });
}

QL_API void ql_field_export_(ql_field* const* field, ql_layout* const* layout, void* data, int* status) {
  *status = guarded(__func__, [&] { return ql_field_export(*field, *layout, data); });
}

QL_API void ql_field_write_(ql_field* const* field, ql_field* const* sources, const char* path, const char* options,
    int* status, std::size_t path_length, std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_field_write(*field, *sources, TrimmedText(path, path_length).c_str(),
      TrimmedText(options, options_length).c_str()); });
}

QL_API void ql_field_file_count_(const char* path, int* dims, int* count, int* status, std::size_t path_length) {
  *status = guarded(__func__, [&] { return ql_field_file_count(TrimmedText(path, path_length).c_str(), dims, count);
      });
}

QL_API void ql_field_read_(ql_field* const* field, ql_field* const* sources, const char* path, const char* options,
    int* status, std::size_t path_length, std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_field_read(*field, *sources, TrimmedText(path, path_length).c_str(),
      TrimmedText(options, options_length).c_str()); });
}

QL_API void ql_field_copy_(ql_field* const* out, ql_field* const* in, int* status) {
  *status = guarded(__func__, [&] { return ql_field_copy(*out, *in); });
}

QL_API void ql_field_axpby_(ql_field* const* out, const double* a, ql_field* const* x, const double* b,
    ql_field* const* y, int* status) {
  *status = guarded(__func__, [&] { return ql_field_axpby(*out, a, *x, b, *y); });
}

QL_API void ql_field_dot_(ql_field* const* x, ql_field* const* y, double* result, int* status) {
  *status = guarded(__func__, [&] { return ql_field_dot(*x, *y, result); });
}

QL_API void ql_field_apply_(ql_operator* const* op, const int* part, ql_field* const* out, ql_field* const* in,
    int* status) {
  *status = guarded(__func__, [&] { return ql_field_apply(*op, *part, *out, *in); });
}

QL_API void ql_field_solve_(ql_solver* const* solver, ql_field* const* x, ql_field* const* b, int* status) {
  *status = guarded(__func__, [&] { return ql_field_solve(*solver, *x, *b); });
}

QL_API void ql_shift_(ql_operator* const* op, const int* axis, const int* way, ql_layout* const* layout,
    const int* count, void* out, const void* in, int* status) {
  *status = guarded(__func__, [&] { return ql_shift(*op, *axis, *way, *layout, *count, out, in); });
}

QL_API void ql_field_shift_(ql_operator* const* op, const int* axis, const int* way, ql_field* const* out,
    ql_field* const* in, int* status) {
  *status = guarded(__func__, [&] { return ql_field_shift(*op, *axis, *way, *out, *in); });
}

QL_API void ql_smear_(ql_operator* const* op, const char* options, ql_layout* const* layout, const int* count,
    void* out, const void* in, int* status, std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_smear(*op, TrimmedText(options, options_length).c_str(), *layout,
      *count, out, in); });
}

QL_API void ql_field_smear_(ql_operator* const* op, const char* options, ql_field* const* out, ql_field* const* in,
    int* status, std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_field_smear(*op, TrimmedText(options, options_length).c_str(), *out,
      *in); });
}

QL_API void ql_noise_count_(ql_operator* const* op, const char* options, int* count, int* status,
    std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_noise_count(*op, TrimmedText(options, options_length).c_str(), count);
      });
}

QL_API void ql_noise_(ql_operator* const* op, const char* options, const int* first, ql_layout* const* layout,
    const int* count, void* out, int* status, std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_noise(*op, TrimmedText(options, options_length).c_str(), *first,
      *layout, *count, out); });
}

QL_API void ql_field_noise_(ql_field* const* field, const char* options, const int* first, int* status,
    std::size_t options_length) {
  *status = guarded(__func__, [&] { return ql_field_noise(*field, TrimmedText(options, options_length).c_str(),
      *first); });
}

QL_API void ql_contract_(ql_operator* const* op, ql_layout* const* layout, const int* count, const void* x,
    const void* y, const int* momentum_count, const int* momenta, double* result, int* status) {
  *status = guarded(__func__, [&] { return ql_contract(*op, *layout, *count, x, y, *momentum_count, momenta,
      result); });
}

QL_API void ql_field_contract_(ql_field* const* x, ql_field* const* y, const int* momentum_count,
    const int* momenta, double* result, int* status) {
  *status = guarded(__func__, [&] { return ql_field_contract(*x, *y, *momentum_count, momenta, result); });
}

QL_API void ql_mesons_(ql_lattice* const* lattice, ql_layout* const* layout, const void* a, const void* b,
    const int* momentum_count, const int* momenta, double* result, int* status) {
  *status = guarded(__func__, [&] { return ql_mesons(*lattice, *layout, a, b, *momentum_count, momenta, result); });
}

QL_API void ql_field_mesons_(ql_field* const* a, ql_field* const* b, const int* momentum_count, const int* momenta,
    double* result, int* status) {
  *status = guarded(__func__, [&] { return ql_field_mesons(*a, *b, *momentum_count, momenta, result); });
}

QL_API void ql_baryons_(ql_lattice* const* lattice, ql_layout* const* layout, const void* up, const void* down,
    const int* momentum_count, const int* momenta, double* result, int* status) {
  *status = guarded(__func__, [&] { return ql_baryons(*lattice, *layout, up, down, *momentum_count, momenta,
      result); });
}

QL_API void ql_field_baryons_(ql_field* const* up, ql_field* const* down, const int* momentum_count,
    const int* momenta, double* result, int* status) {
  *status = guarded(__func__, [&] { return ql_field_baryons(*up, *down, *momentum_count, momenta, result); });
}

QL_API void ql_lattice_destroy_(ql_lattice** lattice) {
  ql_lattice_destroy(taken(lattice));
}

QL_API void ql_layout_destroy_(ql_layout** layout) {
  ql_layout_destroy(taken(layout));
}

QL_API void ql_gauge_destroy_(ql_gauge** gauge) {
  ql_gauge_destroy(taken(gauge));
}

QL_API void ql_field_destroy_(ql_field** field) {
  ql_field_destroy(taken(field));
}

QL_API void ql_operator_destroy_(ql_operator** op) {
  ql_operator_destroy(taken(op));
}

QL_API void ql_solver_destroy_(ql_solver** solver) {
  ql_solver_destroy(taken(solver));
}

}
