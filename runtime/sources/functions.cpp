#include "runtime/database/functions.h"
#include "runtime/delta/reader.h"
#include "runtime/fabric/functions.h"
#include "runtime/m/host.h"
#include "runtime/m/library/arguments.h"
#include "runtime/m/library/library.h"
#include "runtime/m/lossless.h"
#include "runtime/m/values/binary.h"
#include "runtime/m/values/list.h"
#include "runtime/plan/nodes.h"
#include "runtime/plan/spine.h"
#include "runtime/sources/csv/source.h"
#include "runtime/sources/excel/workbook.h"
#include "runtime/sources/folders.h"
#include "runtime/sources/parquet.h"
#include "runtime/sources/places.h"
#include "runtime/sources/stamps.h"
#include "runtime/sources/stores.h"
#include "runtime/web/functions.h"

#include <QDir>
#include <QTemporaryFile>

/// The library's functions that reach data.
namespace millrace::m {
namespace {

/// The path argument of a function that has no options.
QString pathOf(Arguments given, const QString& function) {
    const Options options(given[1], function, {});
    return QDir::cleanPath(QDir(host().folder).absoluteFilePath(given[0].text()));
}

Value fileContents(Arguments given) {
    const QString path = pathOf(given, "File.Contents");
    return host().seeksDestination ? make<Binary>(QByteArray(), path) : makeFileBinary(path);
}

std::vector<std::string> delimitersOf(const Value& value) {
    std::vector<std::string> delimiters;
    for (const QString& delimiter : namesOf(value)) {
        if (delimiter.contains('\n') || delimiter.contains('\r') || delimiter.contains('"')) {
            throw expressionError("A delimiter cannot hold a line break or a quote.", value);
        }
        if (!delimiter.isEmpty()) {
            delimiters.push_back(delimiter.toStdString());
        }
    }
    return delimiters;
}

Value csvDocument(Arguments given) {
    constexpr int extraValuesError = 1;
    constexpr int extraValuesIgnore = 2;
    const bool asRecord = given[1].is(Kind::Record);
    const Options options(asRecord ? given[1] : Value(), "Csv.Document",
                          {"Delimiter", "Columns", "Encoding", "CsvStyle", "QuoteStyle", "ExtraValues"});
    const auto setting = [&](const char* name, size_t position) {
        return options[name].isNull() ? given[position] : options[name];
    };
    const Value columns = asRecord ? options["Columns"] : given[1];

    auto source = std::make_shared<csv::Source>();
    source->content = given[0].is(Kind::Text) ? makeBinary(given[0].text().toUtf8()) : given[0];
    if (const Value encoding = setting("Encoding", 4); !encoding.isNull() && !given[0].is(Kind::Text)) {
        source->codePage = int(encoding.integer());
    }
    if (const Value delimiter = setting("Delimiter", 2); !delimiter.isNull()) {
        source->dialect.delimiters = delimitersOf(delimiter);
    }
    source->dialect.quotedLineBreaks = choiceOf(options["QuoteStyle"], "QuoteStyle", 1, 1) == 1;
    source->dialect.quotesAnywhere = choiceOf(options["CsvStyle"], "CsvStyle", 1) == 1;
    source->dialect.checksQuotes = isMarkedLossless(given[1]);
    const int extraValues = choiceOf(setting("ExtraValues", 3), "ExtraValues", extraValuesIgnore,
                                     columns.isNull() ? extraValuesError : extraValuesIgnore);
    if (extraValues != extraValuesError && extraValues != extraValuesIgnore) {
        throw expressionError("Csv.Document does not support ExtraValues.List.");
    }
    source->dropsExtraFields = extraValues == extraValuesIgnore;

    const Stamps origin = source->content.binary().origin();
    const csv::Sample sample = csv::sample(*source);
    plan::Schema schema = columns.isNull() ? plan::Schema::numbered(sample.width) : plan::Schema::from(columns);
    for (plan::Column& column : schema.columns) {
        column = {columns.is(Kind::Type) ? column.type : primitiveType({Kind::Text, true}), plan::Storage::Text};
    }
    source->width = schema.size();
    source->expectedRows = sample.expectedRows;
    return plan::makeTable(schema, {plan::CsvScan{source}, {}, {}, source->content.binary().size(), origin});
}

Value csvOutputConfiguration(Arguments given) {
    const Options options(given[0], "Csv.OutputConfiguration", {"Delimiter", "Encoding"});
    if (!options["Delimiter"].isNull() && delimitersOf(options["Delimiter"].text()).empty()) {
        throw expressionError("A delimiter cannot be empty.");
    }
    return given[0].isNull() ? makeRecord({}) : given[0];
}

Value excelWorkbook(Arguments given) {
    const bool asRecord = given[1].is(Kind::Record);
    const Options options(asRecord ? given[1] : Value(), "Excel.Workbook",
                          {"UseHeaders", "DelayTypes", "InferSheetDimensions"});
    const auto isSet = [](const Value& flag) { return !flag.isNull() && flag.logical(); };
    return excel::readWorkbook(given[0].binary(),
                               {asRecord ? options.flag("UseHeaders") : isSet(given[1]),
                                options.flag("DelayTypes") || isSet(given[2]), options.flag("InferSheetDimensions")});
}

Value parquetDocument(Arguments given) {
    const Options options(given[1], "Parquet.Document", {});
    const Binary& content = given[0].binary();
    if (!content.name().isEmpty()) {
        const Stamps origin = content.origin();
        return plan::withOrigin(*readParquet(content.file(), content.remote()), origin);
    }
    const auto file = std::make_shared<QTemporaryFile>();
    if (!file->open() || file->write(content.bytes()) < 0 || !file->flush()) {
        throw Failure("Could not write a temporary file: " + file->errorString());
    }
    return readParquet(file->fileName(), file);
}

} // namespace

void addSourceFunctions(Library& library) {
    web::addWebFunctions(library);
    web::addAzureFunctions(library);
    database::addDatabaseFunctions(library);
    fabric::addFabricFunctions(library);
    library.addValue("CsvStyle.QuoteAfterDelimiter", "Only a quote at the start of a field opens quoted text.", 0);
    library.addValue("CsvStyle.QuoteAlways", "A quote anywhere in a field opens quoted text.", 1);
    library.addValue("ExtraValues.List", "Values beyond the last column go into it, as a list.", 0);
    library.addValue("ExtraValues.Error", "Values beyond the last column are an error.", 1);
    library.addValue("ExtraValues.Ignore", "Values beyond the last column are dropped.", 2);
    library.addImpure("File.Contents(path as text, optional options as nullable record) as binary",
                      "The bytes of a file. A relative path starts at the workspace.", fileContents);
    library.addImpure("Folder.Files(path as text, optional options as nullable record) as table",
                      "Lists the files in a folder and in all folders below it.",
                      [](Arguments given) { return folderFiles(pathOf(given, "Folder.Files")); });
    library.addImpure("Folder.Contents(path as text, optional options as nullable record) as table",
                      "Lists the files and folders directly in a folder.", [](Arguments given) {
                          const QString path = pathOf(given, "Folder.Contents");
                          return host().seeksDestination ? placeAt(path) : folderContents(path);
                      });
    library.addImpure("Csv.Document(source as any, optional columns as any, optional delimiter as any, "
                      "optional extraValues as nullable number, optional encoding as nullable number) as table",
                      "Reads delimited text as a table of text.", csvDocument);
    library.addImpure("Excel.Workbook(workbook as binary, optional useHeaders as any, "
                      "optional delayTypes as nullable logical) as table",
                      "Lists the sheets, tables and named ranges of an .xlsx file, each with its data.", excelWorkbook);
    library.addImpure("Parquet.Document(binary as binary, optional options as nullable record) as table",
                      "Reads a Parquet file as a table.", parquetDocument);
    library.addImpure("DeltaLake.Table(directory as any, optional options as nullable record) as table",
                      "Reads the Delta table in a folder, given as Folder.Contents lists it or by its path.",
                      [](Arguments given) -> Value {
                          const Options options(given[1], "DeltaLake.Table", {});
                          return delta::readListed(given[0]);
                      });
    library.addImpure("Lakehouse.Contents(optional options as nullable record) as table",
                      "Navigates to the workspace's lakehouses, their tables and their files.",
                      [](Arguments given) { return lakehouseContents(given[0]); });
    library.add("Csv.OutputConfiguration(optional options as nullable record) as record",
                "The Delimiter and Encoding of a CSV file that is a destination.", csvOutputConfiguration);
    library.addImpure("AzureDataExplorer.Contents(cluster as text, optional database as nullable text, "
                      "optional table as nullable text, optional options as nullable record) as table",
                      "Navigates to the workspace's KQL databases and their tables. The cluster is \"local\".",
                      [](Arguments given) { return kqlContents(given[0].text(), given[1], given[2], given[3]); });
    library.addImpure("Fabric.Warehouse(optional options as nullable record) as table",
                      "Navigates to the workspace's warehouses and their tables.",
                      [](Arguments given) { return warehouseContents(given[0]); });
}

} // namespace millrace::m
