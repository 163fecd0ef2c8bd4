// The custom directives of the ops' assembly formats.

#ifndef TIR_LIB_SYNTAX_H
#define TIR_LIB_SYNTAX_H

#include "tir/TIR.h"

namespace mlir::tir {

ParseResult parseKeyword(OpAsmParser &parser, StringAttr &word);
void printKeyword(OpAsmPrinter &printer, Operation *, StringAttr word);

/// `[%a, %b]`, `[%a, %b : i64]` or `[%a, %b : i32, i64]`.
ParseResult parseIntegers(OpAsmParser &parser,
                          SmallVectorImpl<OpAsmParser::UnresolvedOperand> &values,
                          SmallVectorImpl<Type> &types);
void printIntegers(OpAsmPrinter &printer, Operation *, OperandRange values, TypeRange types);

/// `as "name"`, left out where the result's SSA name says the same.
ParseResult parseResultName(OpAsmParser &parser, StringAttr &name);
void printResultName(OpAsmPrinter &printer, Operation *op, StringAttr name);

/// A buffer type, then the type of the value if that is not the element type.
ParseResult parseAccessed(OpAsmParser &parser, Type &buffer, Type &value);
void printAccessed(OpAsmPrinter &printer, Operation *, Type buffer, Type value);

/// A buffer type, then the pointer type if its element type or scope differ.
ParseResult parsePointerInto(OpAsmParser &parser, Type &buffer, Type &pointer);
void printPointerInto(OpAsmPrinter &printer, Operation *, Type buffer, Type pointer);

/// A region whose one block may be empty.
ParseResult parseBody(OpAsmParser &parser, Region &body);
void printBody(OpAsmPrinter &printer, Operation *, Region &body);

} // namespace mlir::tir

#endif // TIR_LIB_SYNTAX_H
