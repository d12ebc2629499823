#include "runtime/connectors/csv/feed.h"

#include "runtime/connectors/csv/reader.h"
#include "runtime/query/duckdb/cells.h"
#include "runtime/query/plan/converter.h"
#include "runtime/values/context/context.h"
#include "runtime/values/text/code_pages.h"
#include "runtime/values/text/lossless.h"

namespace millrace::csv {
namespace {

using namespace plan;
using engine::Vector;
using Fields = std::span<const std::string_view>;

const Converter& converterOf(const Scalar& call) {
    return static_cast<const Converter&>(call.as<Scalar::Call>()->function.function());
}

/// Converts one column of a batch. Either vector is null if the statement does not read it.
struct ColumnConversion {
    const Scalar& call;
    Fields fields;
    Vector* values;
    Vector* errors;

    void run() const {
        const Converter& converter = converterOf(call);
        const text::Culture& culture = converter.culture;
        const bool lossless = converter.isLossless;
        const bool rounds = converter.hasWarnedOfRounding();
        const auto with = [&](auto parse) { each([&](std::string_view field) { return parse(field, culture); }); };
        if (errors) {
            errors->setAllNull();
        }
        switch (converter.target) {
        case m::Target::Number:
            return with(lossless ? text::lossless::parseNumber : text::parseNumber);
        case m::Target::Int64:
            return with(lossless ? text::lossless::parseInteger
                        : rounds ? text::parseInteger
                                 : text::unrounded::parseInteger);
        case m::Target::Currency:
            return each([&, parse = lossless ? text::lossless::parseScaled
                                    : rounds ? text::parseScaled
                                             : text::unrounded::parseScaled](std::string_view field) {
                const auto digits = parse(field, culture, call.proven.scale);
                return digits && *digits == std::int64_t(*digits) ? digits : std::nullopt;
            });
        case m::Target::Logical:
            return each(text::parseLogical);
        case m::Target::Date:
            return each([&, parse = lossless ? text::lossless::parseDate : text::parseDate](std::string_view field) {
                const auto date = parse(field, culture);
                return date ? std::optional(date->days - m::unixEpochDay) : std::nullopt;
            });
        case m::Target::DateTime:
            return with(lossless ? text::lossless::parseDateTime : text::parseDateTime);
        case m::Target::Time:
            return with(lossless ? text::lossless::parseTime : text::parseTime);
        default:
            return each([](std::string_view) { return std::optional<std::int64_t>(); });
        }
    }

    template <typename Parse>
    void each(Parse parse) const {
        for (size_t row = 0; row < fields.size(); ++row) {
            const auto parsed = fields[row].empty() ? std::nullopt : parse(fields[row]);
            if (!parsed) {
                general(row);
            } else if (values) {
                values->set(row, *parsed);
            }
        }
    }

    /// The route that the row-wise path takes, which also words the error.
    void general(size_t row) const {
        static StatementContext unused; // No conversion gives a nested value.
        m::Value value;
        try {
            const m::SiteScope site(call.site);
            value = fields[row].empty() ? m::Value() : converterOf(call)(text::fromUtf8(fields[row]));
        } catch (const m::Error& error) {
            if (errors) {
                writeError(*errors, row, error);
            }
        }
        if (values) {
            writeValue(*values, row, call.proven, value, unused);
        }
    }
};

class Feed final : public TextFeed {
public:
    Feed(std::shared_ptr<const Source> source, const std::function<QString()>& newName)
        : cutter_(std::make_shared<BlockCutter>(std::move(source))) {
        parallel = true;
        expectedRows = cutter_->source().expectedRows;
        columns = {{newName(), PhysicalType::Integer}};
        for (int field = 0; field < cutter_->source().width; ++field) {
            columns.push_back({newName(), PhysicalType::Text});
        }
    }

    bool addConversion(int field, const ScalarPtr& conversion, const QString& value, const QString& error) override;
    Reader open(const std::vector<int>& wanted) override;

private:
    struct Conversion {
        int field = 0;
        ScalarPtr call;
        m::StepMark step = m::currentStep();
    };

    std::shared_ptr<BlockCutter> cutter_;
    std::vector<Conversion> conversions_;
    m::Context& context_ = *m::currentContext;
};

bool Feed::addConversion(int field, const ScalarPtr& conversion, const QString& value, const QString& error) {
    if (conversion->proven == PhysicalType::Binary) {
        return false;
    }
    conversions_.push_back({field, conversion});
    columns.push_back({value, conversion->proven});
    columns.push_back({error, PhysicalType::Binary});
    return true;
}

Feed::Reader Feed::open(const std::vector<int>& wanted) {
    const auto reader = std::make_shared<FieldReader>(cutter_, engine::batchSize);
    return [this, reader, wanted](std::span<Vector> vectors) {
        const m::ContextScope scope(context_);
        const size_t rows = reader->next();
        std::vector<Vector*> byColumn(columns.size());
        for (size_t i = 0; i < wanted.size(); ++i) {
            byColumn[wanted[i]] = &vectors[i];
        }
        auto next = byColumn.begin();
        if (Vector* ordinals = *next++) {
            for (size_t row = 0; row < rows; ++row) {
                ordinals->set(row, reader->ordinal(row));
            }
        }
        for (int field = 0; field < cutter_->source().width; ++field) {
            if (Vector* texts = *next++) {
                const Fields fields = reader->column(field);
                for (size_t row = 0; row < rows; ++row) {
                    texts->borrowBytes(row, fields[row]);
                }
            }
        }
        for (const auto& [field, call, step] : conversions_) {
            const m::StepScope converting(step);
            const ColumnConversion conversion{*call, reader->column(field), *next++, *next++};
            if (conversion.values || conversion.errors) {
                conversion.run();
            }
        }
        return rows;
    };
}

} // namespace

std::shared_ptr<TextFeed> makeFeed(std::shared_ptr<const Source> source, const std::function<QString()>& newName) {
    return std::make_shared<Feed>(std::move(source), newName);
}

} // namespace millrace::csv
