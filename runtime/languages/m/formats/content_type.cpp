#include "runtime/languages/m/formats/formats.h"
#include "runtime/query/evaluator/arguments.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/binary.h"
#include "runtime/values/list.h"
#include "runtime/values/record.h"
#include "runtime/values/text/code_pages.h"
#include "runtime/values/text/decoding.h"

#include <QMimeDatabase>
#include <QRegularExpression>

/// Binary.InferContentType, which judges by the start of the content.
namespace millrace::m {
namespace {

constexpr qint64 sampleSize = 1 << 16;

/// A row for each usual delimiter that occurs outside quotes, those that cut all lines alike first.
std::vector<m::Row> potentialDelimiters(QString sample) {
    static const QRegularExpression quoted("\"[^\"]*\"");
    const QStringList lines = sample.replace(quoted, "x").split('\n', Qt::SkipEmptyParts);
    std::vector<m::Row> rows;
    for (const QChar delimiter : QStringView(u",\t;|")) {
        qsizetype least = sampleSize;
        qsizetype most = 0;
        for (const QString& line : lines) {
            least = std::min(least, line.count(delimiter));
            most = std::max(most, line.count(delimiter));
        }
        if (most > 0) {
            rows.push_back({QString(delimiter), least + 1, most + 1});
        }
    }
    std::ranges::stable_partition(rows, [](const m::Row& row) { return row[1].get().real() == row[2].get().real(); });
    return rows;
}

/// Where text starts after a column that is blank in every line. Empty unless there are several lines and columns.
std::vector<Lazy> potentialPositions(const QStringList& lines) {
    std::vector<bool> filled;
    for (const QString& line : lines) {
        filled.resize(std::max<size_t>(filled.size(), line.size()));
        for (qsizetype column = 0; column < line.size(); ++column) {
            filled[column] = filled[column] || line[column] != ' ';
        }
    }
    std::vector<Lazy> positions;
    for (size_t column = 0; column < filled.size(); ++column) {
        if (filled[column] && (column == 0 || !filled[column - 1])) {
            positions.emplace_back(positions.empty() ? 0 : column);
        }
    }
    return lines.size() > 1 && positions.size() > 1 ? positions : std::vector<Lazy>();
}

Fields describeText(const QString& sample) {
    static const QRegularExpression html(R"(^\s*<(!doctype\s+html|html|head|body)\b)",
                                         QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression xml(R"(^\s*<[?!\w])");
    static const QRegularExpression json(R"(^\s*(\{\s*["}]|\[\s*([-\d"{\[\]]|true|false|null)))");
    if (html.match(sample).hasMatch()) {
        return {{"Content.Type", "text/html"}};
    }
    if (xml.match(sample).hasMatch()) {
        return {{"Content.Type", "text/xml"}};
    }
    if (json.match(sample).hasMatch()) {
        return {{"Content.Type", "application/json"}};
    }
    if (std::vector<m::Row> rows = potentialDelimiters(sample); !rows.empty()) {
        const m::Schema schema({"PotentialDelimiter", "MinColumns", "MaxColumns"});
        return {{"Content.Type", "text/csv"}, {"Csv.PotentialDelimiter", plan::makeTable(schema, std::move(rows))}};
    }
    if (std::vector<Lazy> positions = potentialPositions(sample.split('\n', Qt::SkipEmptyParts)); !positions.empty()) {
        return {{"Content.Type", "text/csv"}, {"Csv.PotentialPositions", makeList(std::move(positions))}};
    }
    return {{"Content.Type", "text/plain"}};
}

Value inferContentType(Arguments given) {
    const QByteArray bytes = given[0].binary().open()->read(sampleSize);
    const std::optional<int> marked = text::markedCodePage(bytes);
    const Value encoding = marked ? Value(*marked) : Value();
    const QMimeType type = QMimeDatabase().mimeTypeForData(bytes);
    if (encoding.isNull() && !bytes.isEmpty() && !type.inherits("text/plain")) {
        return makeRecord({{"Content.Type", type.name()}});
    }
    QString sample = text::decode(bytes, codePageOf(encoding)).replace('\r', '\n');
    if (bytes.size() == sampleSize && sample.contains('\n')) {
        sample.truncate(sample.lastIndexOf('\n'));
    }
    Fields fields = describeText(sample);
    if (!encoding.isNull() && fields[0].second.get().text().startsWith("text/")) {
        fields.emplace(fields.begin() + 1, "Content.Encoding", encoding);
    }
    return makeRecord(fields);
}

} // namespace

void addContentTypeFunction(Library& library) {
    library.add(
        "Binary.InferContentType(source as binary) as record",
        "Guesses the MIME type from the first 64 KiB, and for text its encoding and how its columns are parted.",
        inferContentType);
}

} // namespace millrace::m
