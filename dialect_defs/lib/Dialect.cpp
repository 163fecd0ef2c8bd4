// The dialect's types and attributes, and the version that its bytecode carries.

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "tir/TIR.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tir;

#include "tir/TIRDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "tir/TIRTypes.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "tir/TIRAttributes.cpp.inc"

namespace {

constexpr StringLiteral kDefaultScope = "global";

struct VersionedBytecode : BytecodeDialectInterface {
  explicit VersionedBytecode(Dialect *dialect) : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(kFormatVersion);
  }

  std::unique_ptr<DialectVersion> readVersion(DialectBytecodeReader &reader) const final {
    uint64_t version;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version > kFormatVersion) {
      reader.emitError() << "the file has version " << version << " of the tir dialect, and this "
                         << "build reads up to " << kFormatVersion << "; upgrade tirbridge";
      return nullptr;
    }
    return std::make_unique<DialectVersion>();
  }
};

/// Parses `element (, "scope")? >`.
ParseResult parseElementAndScope(AsmParser &parser, Type &element, std::string &scope) {
  scope = kDefaultScope.str();
  return failure(parser.parseType(element) ||
                 (succeeded(parser.parseOptionalComma()) && parser.parseString(&scope)) ||
                 parser.parseGreater());
}

void printElementAndScope(AsmPrinter &printer, Type element, StringRef scope) {
  printer << element;
  if (scope != kDefaultScope) {
    printer << ", ";
    printer.printString(scope);
  }
  printer << '>';
}

} // namespace

void TIRDialect::registerTypesAndAttributes() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "tir/TIRTypes.cpp.inc"
      >();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "tir/TIRAttributes.cpp.inc"
      >();
  addInterfaces<VersionedBytecode>();
}

bool tir::isScalar(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return !integer.isSigned() && integer.getWidth() >= 1 && integer.getWidth() <= 64;
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() <= 64;
}

bool tir::isNumber(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getRank() == 1 && isScalar(vector.getElementType());
  return isScalar(type);
}

Type tir::getBoolLike(Type type) {
  auto boolean = IntegerType::get(type.getContext(), 1);
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.clone(boolean);
  return boolean;
}

Type BufferType::parse(AsmParser &parser) {
  SMLoc location = parser.getCurrentLocation();
  SmallVector<int64_t> shape;
  Type element;
  std::string scope;
  if (parser.parseLess() || parser.parseDimensionList(shape) ||
      parseElementAndScope(parser, element, scope))
    return {};
  return parser.getChecked<BufferType>(location, parser.getContext(), ArrayRef(shape), element,
                                       StringRef(scope));
}

void BufferType::print(AsmPrinter &printer) const {
  printer << '<';
  printer.printDimensionList(getShape());
  if (!getShape().empty())
    printer << 'x';
  printElementAndScope(printer, getElementType(), getScope());
}

LogicalResult BufferType::verify(function_ref<InFlightDiagnostic()> emitError, ArrayRef<int64_t>,
                                 Type element, StringRef) {
  if (!isNumber(element))
    return emitError() << "a buffer holds scalars or 1-D vectors, not " << element;
  return success();
}

Type PointerType::parse(AsmParser &parser) {
  Type element;
  std::string scope;
  if (parser.parseLess() || parseElementAndScope(parser, element, scope))
    return {};
  return get(parser.getContext(), element, scope);
}

void PointerType::print(AsmPrinter &printer) const {
  printer << '<';
  printElementAndScope(printer, getElementType(), getScope());
}
