// From a `linalg.matmul` on views to a loop that keeps all sums in vector registers.
// This is a template: the sums have $rows rows, each of $vectors vectors of $lanes lanes.
transform.named_sequence @__transform_main(%module: !transform.any_op {transform.readonly}) {
  %function = transform.structured.match ops{["func.func"]} in %module
      : (!transform.any_op) -> !transform.any_op
  %product = transform.structured.match ops{["linalg.matmul"]} in %function
      : (!transform.any_op) -> !transform.any_op

  // For each term, for each row, for each vector: a number times a vector.
  %step, %terms = transform.structured.tile_using_for %product tile_sizes [0, 0, 1]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
  %piece, %by_row, %by_vector = transform.structured.tile_using_for %step tile_sizes [1, $lanes]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
  transform.structured.vectorize %piece {create_named_contraction} : !transform.any_op
  transform.apply_patterns to %function {
    transform.apply_patterns.memref.fold_memref_alias_ops
    transform.apply_patterns.vector.lower_contraction lowering_strategy = outerproduct
    transform.apply_patterns.vector.lower_outerproduct
  } : !transform.any_op
  transform.apply_patterns to %function {
    transform.apply_patterns.vector.cast_away_vector_leading_one_dim
  } : !transform.any_op
  transform.loop.unroll %by_vector {factor = $vectors} : !transform.any_op
  transform.loop.unroll %by_row {factor = $rows} : !transform.any_op
  transform.apply_patterns to %function {
    transform.apply_patterns.canonicalization
  } : !transform.any_op

  // The sums are read before the loop, and written after it.
  %hoisted = transform.structured.hoist_redundant_vector_transfers %function
      : (!transform.any_op) -> !transform.any_op
  transform.apply_patterns to %hoisted {
    transform.apply_patterns.vector.lower_transfer max_transfer_rank = 1
  } : !transform.any_op
  transform.apply_cse to %hoisted : !transform.any_op
  transform.yield
}
