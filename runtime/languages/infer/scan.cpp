#include "runtime/languages/infer/scan.h"

#include "runtime/connectors/csv/reader.h"
#include "runtime/connectors/csv/scan.h"
#include "runtime/platform/threads.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/context/context.h"
#include "runtime/values/text/code_pages.h"

#include <future>

namespace millrace::infer {
namespace {

constexpr qsizetype mostBlanks = 16;

bool isBlank(std::string_view text) {
    return text.empty() || (text[0] <= ' ' && text.find_first_not_of(" \t") == std::string_view::npos);
}

void addBlank(ScanResult& result, const QString& text) {
    if (result.blanks.size() < mostBlanks && !result.blanks.contains(text)) {
        result.blanks << text;
    }
}

class Scan {
public:
    Scan(const m::Table& table, const std::vector<Probe>& probes, bool findsNumbers)
        : table_(table), probes_(probes), findsNumbers_(findsNumbers) {
        for (const Probe& probe : probes) {
            columns_.push_back(table.names()->find(probe.column));
        }
    }

    ScanResult rowByRow(qint64 limit) const {
        ScanResult result{std::vector<std::optional<Cell>>(probes_.size())};
        m::Row row;
        for (const m::RowCursor next = table_.open(limit); result.rows < limit && next(row);) {
            m::checkCancelled();
            ++result.rows;
            noteIfBlank(row, result);
            const auto failed = std::ranges::find_if(row, [](const m::Lazy& cell) { return cell.error() != nullptr; });
            if (failed != row.end() && !result.error) {
                result.error = Cell{failed->error()->fields().message, result.rows};
            }
            for (size_t i = 0; i < probes_.size(); ++i) {
                const m::Lazy* cell = columns_[i] < 0 || result.misfits[i] ? nullptr : &row[columns_[i]];
                if (cell && !cell->error() && !passes(cell->get(), probes_[i])) {
                    result.misfits[i] = Cell{cell->get(), result.rows};
                }
            }
        }
        return result;
    }

    ScanResult inParallel(const std::shared_ptr<const csv::Source>& source,
                          const std::function<void(qint64)>& onBytes) const {
        const auto cutter = std::make_shared<csv::BlockCutter>(source);
        const auto work = [&, &context = *m::currentContext] {
            const m::ContextScope scope(context);
            return readShare(cutter, onBytes);
        };
        std::vector<std::future<Share>> running(platform::coreCount());
        std::ranges::generate(running, [&] { return std::async(std::launch::async, work); });
        std::vector<Share> shares;
        std::ranges::transform(running, std::back_inserter(shares), [](auto& share) { return share.get(); });
        return merged(shares);
    }

private:
    /// What one thread saw. A misfit's row is still the reader's ordinal, which has gaps.
    struct Share {
        ScanResult seen;
        std::vector<std::pair<qint64, qint64>> batches; ///< The first ordinal and the number of rows.
    };

    bool passes(std::string_view text, const Probe& probe) const {
        return probe.substitutions.empty()
                   ? passesAsItIs(text, probe)
                   : passesAsItIs(substituted(text::fromUtf8(text), probe.substitutions).toStdString(), probe);
    }

    bool passesAsItIs(std::string_view text, const Probe& probe) const {
        return fits(text, probe.form, {probe.culture, findsNumbers_}) &&
               (!probe.otherCulture || readAlike(text, probe.form, *probe.culture, *probe.otherCulture)) &&
               isWithinDays(text, probe);
    }

    static bool isWithinDays(std::string_view text, const Probe& probe) {
        if (!probe.days) {
            return true;
        }
        const std::optional<text::Moment> moment = text::readCompleteMoment(text, *probe.culture);
        const std::optional<m::Date> date = moment ? moment->date : std::nullopt;
        return !date || (date->days >= probe.days->first && date->days <= probe.days->second);
    }

    bool passes(const m::Value& value, const Probe& probe) const {
        return value.is(m::Kind::Text) ? passes(std::string_view(value.text().toStdString()), probe)
                                       : fits(value, probe.form, {probe.culture, findsNumbers_}) &&
                                             (value.isNull() || probe.substitutions.empty());
    }

    static void noteIfBlank(const m::Row& row, ScanResult& result) {
        const auto filled = std::ranges::find_if(row, [](const m::Lazy& cell) {
            return cell.error() || !(cell.get().isNull() || (cell.get().is(m::Kind::Text) &&
                                                             QStringView(cell.get().text()).trimmed().isEmpty()));
        });
        if (filled != row.end()) {
            result.errorLeads = result.errorLeads || filled->error();
            return;
        }
        ++result.blankRows;
        for (const m::Lazy& cell : row) {
            addBlank(result, cell.get().isNull() ? QString() : cell.get().text());
        }
    }

    void noteIfBlank(const csv::FieldReader& reader, size_t row, ScanResult& result) const {
        for (int column = 0; column < table_.width(); ++column) {
            if (!isBlank(reader.column(column)[row])) {
                return;
            }
        }
        ++result.blankRows;
        for (int column = 0; column < table_.width(); ++column) {
            addBlank(result, text::fromUtf8(reader.column(column)[row]));
        }
    }

    /// The first field whose second line has as many delimiters as a row.
    std::optional<Cell> findRunawayField(const csv::FieldReader& reader, const csv::Dialect& dialect) const {
        const size_t delimiters = table_.width() - 1;
        for (int column = 0; column < table_.width() && delimiters > 0; ++column) {
            const std::span<const std::string_view> fields = reader.column(column);
            const auto found = std::ranges::find_if(fields, [&](std::string_view field) {
                const size_t lineBreak = field.size() > 2 * delimiters ? field.find('\n') : std::string_view::npos;
                const std::string_view next = lineBreak == std::string_view::npos ? "" : field.substr(lineBreak + 1);
                const std::string_view line = next.substr(0, next.find('\n'));
                return std::cmp_equal(std::ranges::count(line, dialect.delimiters.at(0)[0]), delimiters);
            });
            if (found != fields.end()) {
                return Cell{text::fromUtf8(found->substr(0, 200)), reader.ordinal(found - fields.begin())};
            }
        }
        return std::nullopt;
    }

    Share readShare(const std::shared_ptr<csv::BlockCutter>& cutter, const std::function<void(qint64)>& onBytes) const {
        constexpr size_t batch = 2048;
        Share share{{std::vector<std::optional<Cell>>(probes_.size())}};
        csv::FieldReader reader(cutter, batch);
        while (const size_t rows = reader.next()) {
            share.batches.emplace_back(reader.ordinal(0), rows);
            onBytes(reader.ordinal(0)); // It starts from the offset of its block.
            for (size_t row = 0; row < rows; ++row) {
                noteIfBlank(reader, row, share.seen);
            }
            if (!share.seen.runawayField && !cutter->source().dialect.delimiters.empty()) {
                share.seen.runawayField = findRunawayField(reader, cutter->source().dialect);
            }
            for (size_t i = 0; i < probes_.size(); ++i) {
                if (columns_[i] < 0 || probes_[i].form >= Form::Text || share.seen.misfits[i]) {
                    continue;
                }
                const std::span<const std::string_view> fields = reader.column(columns_[i]);
                const auto misfit =
                    std::ranges::find_if(fields, [&](std::string_view field) { return !passes(field, probes_[i]); });
                if (misfit != fields.end()) {
                    share.seen.misfits[i] = Cell{text::fromUtf8(*misfit), reader.ordinal(misfit - fields.begin())};
                }
            }
        }
        return share;
    }

    ScanResult merged(const std::vector<Share>& shares) const {
        const auto rowsUpTo = [&](qint64 ordinal) {
            qint64 rows = 0;
            for (const Share& share : shares) {
                for (const auto& [first, count] : share.batches) {
                    rows += std::clamp<qint64>(ordinal - first + 1, 0, count);
                }
            }
            return rows;
        };
        const auto keepFirst = [&](std::optional<Cell>& kept, const std::optional<Cell>& seen) {
            if (seen && (!kept || rowsUpTo(seen->row) < kept->row)) {
                kept = Cell{seen->value, rowsUpTo(seen->row)};
            }
        };
        ScanResult result{std::vector<std::optional<Cell>>(probes_.size()), rowsUpTo(m::allRows - 1)};
        for (const Share& share : shares) {
            result.blankRows += share.seen.blankRows;
            std::ranges::for_each(share.seen.blanks, [&](const QString& text) { addBlank(result, text); });
            for (size_t i = 0; i < probes_.size(); ++i) {
                keepFirst(result.misfits[i], share.seen.misfits[i]);
            }
            keepFirst(result.runawayField, share.seen.runawayField);
        }
        return result;
    }

    const m::Table& table_;
    const std::vector<Probe>& probes_;
    bool findsNumbers_;
    std::vector<int> columns_; ///< -1 where this file lacks the probe's column.
};

} // namespace

QString substituted(QString text, const Substitutions& substitutions) {
    for (const auto& [before, after] : substitutions) {
        text.replace(before, after);
    }
    return text;
}

ScanResult scan(const m::Table& table, const std::vector<Probe>& probes, bool findsNumbers, qint64 limit,
                const std::function<void(qint64)>& onBytes) {
    const Scan work(table, probes, findsNumbers);
    const std::shared_ptr<const csv::Source> source = csv::sourceOf(table);
    return source && limit == m::allRows ? work.inParallel(source, onBytes) : work.rowByRow(limit);
}

} // namespace millrace::infer
