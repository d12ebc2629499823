#include "runtime/connectors/excel/connector.h"

#include "runtime/connectors/excel/workbook.h"
#include "runtime/query/evaluator/arguments.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/evaluator/library.h"

namespace millrace::excel {
namespace {

using m::Arguments;
using m::Host;
using m::Kind;
using m::Value;

Value excelWorkbook(Arguments given, const Host& host) {
    const bool asRecord = given[1].is(Kind::Record);
    const m::Options options(asRecord ? given[1] : Value(), "Excel.Workbook",
                             {"UseHeaders", "DelayTypes", "InferSheetDimensions"});
    const auto isSet = [](const Value& flag) { return !flag.isNull() && flag.logical(); };
    return readWorkbook(given[0].binary(),
                        {asRecord ? options.flag("UseHeaders") : isSet(given[1]),
                         options.flag("DelayTypes") || isSet(given[2]), options.flag("InferSheetDimensions"),
                         (*host.library)["Table.PromoteHeaders"]});
}

void addFunctions(m::Library& library) {
    library.addImpure("Excel.Workbook(workbook as binary, optional useHeaders as any, "
                      "optional delayTypes as nullable logical) as table",
                      "Lists the sheets, tables and named ranges of an .xlsx file, each with its data.", excelWorkbook);
}

} // namespace

Connector connector() {
    return {.name = "Excel", .addFunctions = addFunctions};
}

} // namespace millrace::excel
