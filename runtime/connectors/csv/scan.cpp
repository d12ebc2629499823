#include "runtime/connectors/csv/scan.h"

#include "runtime/connectors/csv/feed.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/values/binary.h"

#include <QJsonArray>

namespace millrace::csv {
namespace {

class DelimitedText final : public plan::TextSource {
public:
    explicit DelimitedText(std::shared_ptr<const Source> text) : source(std::move(text)) {}

    m::RowCursor open() const override { return openRows(source); }

    QString file() const override { return source->content.binary().path(); }

    QJsonObject format() const override {
        QJsonArray delimiters;
        std::ranges::transform(source->dialect.delimiters, std::back_inserter(delimiters), QString::fromStdString);
        QJsonArray emptyFields;
        std::ranges::copy(source->emptyFields, std::back_inserter(emptyFields));
        return {{"codePage", source->codePage},
                {"delimiters", delimiters},
                {"quotedLineBreaks", source->dialect.quotedLineBreaks},
                {"quotesAnywhere", source->dialect.quotesAnywhere},
                {"checksQuotes", source->dialect.checksQuotes},
                {"width", source->width},
                {"dropsExtraFields", source->dropsExtraFields},
                {"emptyFields", emptyFields},
                {"skippedRows", qint64(source->skippedRows)}};
    }

    std::shared_ptr<plan::TextFeed> feed(const std::function<QString()>& newName) const override {
        return makeFeed(source, newName);
    }

    std::shared_ptr<const TextSource> skipping(std::int64_t rows) const override {
        const auto changed = std::make_shared<Source>(*source);
        changed->skippedRows += rows;
        return std::make_shared<DelimitedText>(changed);
    }

    std::shared_ptr<const TextSource> requiringEmpty(int field) const override {
        const auto changed = std::make_shared<Source>(*source);
        changed->emptyFields.push_back(field);
        return std::make_shared<DelimitedText>(changed);
    }

    const std::shared_ptr<const Source> source;
};

} // namespace

m::TableRef scan(m::Schema schema, std::shared_ptr<const Source> source, const m::Stamps& origin) {
    const qint64 bytes = source->content.binary().size();
    return plan::makeTable(std::move(schema),
                           {.operation = plan::TextScan{std::make_shared<DelimitedText>(std::move(source))},
                            .bulkBytes = bytes,
                            .origin = origin});
}

m::TableRef scanFile(const QString& path, const QJsonObject& format) {
    Source source{
        m::makeFileBinary(path),
        format["codePage"].toInt(),
        {{}, format["quotedLineBreaks"].toBool(), format["quotesAnywhere"].toBool(), format["checksQuotes"].toBool()},
        format["width"].toInt(),
        format["dropsExtraFields"].toBool(),
        {},
        format["skippedRows"].toInteger()};
    for (const QJsonValue delimiter : format["delimiters"].toArray()) {
        source.dialect.delimiters.push_back(delimiter.toString().toStdString());
    }
    for (const QJsonValue field : format["emptyFields"].toArray()) {
        source.emptyFields.push_back(field.toInt());
    }
    m::Schema schema = m::Schema::numbered(source.width);
    std::ranges::for_each(schema.columns, [](m::Column& column) { column.proven = m::PhysicalType::Text; });
    return scan(std::move(schema), std::make_shared<const Source>(std::move(source)), {});
}

std::shared_ptr<const Source> sourceOf(const m::Table& table) {
    const auto* text = table.node().as<plan::TextScan>();
    const auto* delimited = text ? dynamic_cast<const DelimitedText*>(text->source.get()) : nullptr;
    return delimited ? delimited->source : nullptr;
}

} // namespace millrace::csv
