#include "runtime/connectors/csv/scan.h"

#include "runtime/connectors/csv/feed.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/values/binary.h"

namespace millrace::csv {
namespace {

class DelimitedText final : public plan::TextSource {
public:
    explicit DelimitedText(std::shared_ptr<const Source> text) : source(std::move(text)) {}

    m::RowCursor open() const override { return openRows(source); }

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

std::shared_ptr<const Source> sourceOf(const m::Table& table) {
    const auto* text = table.node().as<plan::TextScan>();
    const auto* delimited = text ? dynamic_cast<const DelimitedText*>(text->source.get()) : nullptr;
    return delimited ? delimited->source : nullptr;
}

} // namespace millrace::csv
