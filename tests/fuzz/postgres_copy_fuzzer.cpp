#include "runtime/connectors/postgres/copy_text.h"
#include "runtime/query/remote/types.h"
#include "tests/fuzz/fuzzer.h"

using namespace millrace;

namespace {

using namespace database::postgres;
using Form = remote::Type::Form;

void readAsEveryType(std::string_view cell) {
    for (int form = int(Form::Logical); form <= int(Form::Binary); ++form) {
        const remote::Type type{Form(form), Form(form) == Form::Decimal ? 4 : 0};
        const m::Lazy read = remote::cellOf([&] { return remote::fromSqlText(cell, type); });
        require(read.error() || read.get().kind() == type.kind(), "a cell is of its column's type, or an error");
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    QByteArray line = bytesOf(data, size) + '\n';
    std::vector<std::string_view> cells;
    splitCopyLine({line.data(), size_t(line.size())}, cells);
    for (const std::string_view cell : cells) {
        if (cell.data() != nullptr) {
            readAsEveryType(cell);
        }
    }

    QByteArray escaped;
    appendEscaped(escaped, bytesOf(data, size));
    escaped += '\n';
    cells.clear();
    splitCopyLine({escaped.data(), size_t(escaped.size())}, cells);
    require(cells.size() == 1 && cells[0].data() != nullptr && QByteArrayView(cells[0]) == bytesOf(data, size),
            "any bytes can be written as one cell");
    return 0;
}
