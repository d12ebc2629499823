#include "runtime/languages/infer/survey.h"

#include "runtime/languages/infer/folder_columns.h"
#include "runtime/languages/infer/headings.h"
#include "runtime/languages/infer/typing.h"
#include "runtime/languages/infer/wording.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/context/context.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace millrace::infer {
namespace {

using sources::Format;
using Severity = Finding::Severity;
using Setting = Finding::Setting;

constexpr qint64 sampleCells = 50'000;
constexpr qint64 sampleRows = 1000;

class Survey {
public:
    Survey(const SurveyRequest& request, Proposal& proposal)
        : request_(request), choices_(request.choices), proposal_(proposal), import_(proposal.import),
          cultures_(choices_.culture ? std::vector{&text::Culture::named(*choices_.culture)}
                                     : likelyCultures(m::currentCulture())),
          headings_(import_, choices_.tidiesColumns), folder_(proposal) {}

    void run() {
        const m::TableRef first = bodyOf(0);
        if (import_.format == Format::Parquet) {
            // It has types of its own.
            for (qsizetype file = 0; import_.extension && file < request_.paths.size(); ++file) {
                compareColumns(*bodyOf(file), file, true);
            }
            import_.expectedColumns = folder_.expected();
            return;
        }
        limit_ = std::clamp<qint64>(sampleCells / std::max(first->width(), 1), 20, sampleRows);
        const bool sampledAll = addColumns(*first, 0) < limit_ && request_.paths.size() == 1;
        if (request_.depth == Depth::EveryRow) {
            checkEveryRow();
        } else {
            tally(scan(*first, {}, findsNumbers(), limit_, {}), 0);
            compareColumns(*first, 0, true);
        }
        import_.expectedColumns = folder_.expected();
        proposal_.commonColumns = folder_.common();
        applyTyping(typing());
        if (request_.depth == Depth::EveryRow || (sampledAll && import_.format != Format::Text)) {
            proposal_.checkedRows = seen_.rows - (import_.blanks.isEmpty() ? 0 : seen_.blankRows);
        }
    }

    /// Whether the header seems to come again among the rows, as where files were joined end to end.
    bool repeatsHeader() const {
        const auto holdsName = [](const Evidence& column) {
            return std::ranges::any_of(column.cells, [&](const Cell& cell) {
                return cell.value.is(m::Kind::Text) && cell.value.text().trimmed() == column.column;
            });
        };
        return import_.headerRow > 0 && columns_.size() > 1 && std::ranges::any_of(columns_, holdsName);
    }

    qint64 rows() const { return seen_.rows; }

private:
    bool findsNumbers() const { return import_.format != Format::Json && import_.format != Format::JsonLines; }
    QString nameOf(qsizetype file) const {
        return import_.extension ? QFileInfo(request_.paths[file]).fileName() : QString();
    }
    Evidence& evidenceFor(const QString& column) { return columns_[positions_.value(column)]; }

    void report(Severity severity, Setting setting, const QString& text) {
        proposal_.findings.push_back({severity, setting, text});
    }

    Typing typing() const {
        return chooseTypes(columns_, cultures_, findsNumbers(),
                           import_.format == Format::Text ? import_.delimiter : QString());
    }

    m::TableRef bodyOf(qsizetype file) { return headings_.bodyOf(request_.open(file)); }

    /// Samples the columns that no earlier file had, and returns how many rows it read.
    qint64 addColumns(const m::Table& table, qsizetype file) {
        std::vector<m::Row> rows;
        for (int column = 0; column < table.width(); ++column) {
            const QString& name = (*table.names())[column];
            if (positions_.contains(name)) {
                continue;
            }
            if (rows.empty()) {
                rows = plan::readRows(table, limit_);
            }
            positions_[name] = columns_.size();
            Evidence& evidence = columns_.emplace_back(name);
            evidence.mayWiden = !choices_.types.contains(name);
            if (const auto& types = evidence.mayWiden ? choices_.earlierTypes : choices_.types; types.contains(name)) {
                evidence.chosenType = types[name];
            }
            for (qint64 row = 0; row < std::ssize(rows); ++row) {
                const m::Lazy& cell = rows[row][column];
                if (!cell.error() && !fits(cell.get(), Form::Blank, {cultures_[0]})) {
                    evidence.cells.push_back({cell.get(), row + 1, nameOf(file)});
                }
            }
        }
        return std::ssize(rows);
    }

    void checkEveryRow() {
        std::vector<Probe> tried;
        for (bool first = true;; first = false) {
            std::vector<Probe> probes = typing().probes;
            std::erase_if(probes, [&](const Probe& probe) {
                const bool holdsAlways = probe.form >= (import_.format == Format::Text ? Form::Text : Form::Any);
                return holdsAlways || std::ranges::count(tried, probe) > 0;
            });
            if (probes.empty() && !first) {
                return;
            }
            tried.insert(tried.end(), probes.begin(), probes.end());
            pass(probes, first);
        }
    }

    void pass(std::vector<Probe> probes, bool first) {
        const qsizetype files = request_.paths.size();
        for (qsizetype file = 0; file < files; ++file) {
            const double size = double(std::max<qint64>(1, QFileInfo(request_.paths[file]).size()));
            const auto onBytes = [&](qint64 bytes) {
                if (request_.onProgress) {
                    request_.onProgress((double(file) + std::min(double(bytes) / size, 1.0)) / double(files));
                }
            };
            onBytes(0);
            const m::TableRef table = bodyOf(file);
            const ScanResult result = scan(*table, probes, findsNumbers(), m::allRows, onBytes);
            if (first) {
                compareColumns(*table, file, result.rows > 0);
            }
            if (first && result.rows > 0) {
                addColumns(*table, file);
                tally(result, file);
            }
            for (qsizetype i = std::ssize(probes) - 1; i >= 0; --i) {
                if (const std::optional<Cell>& misfit = result.misfits[i]) {
                    evidenceFor(probes[i].column).cells.push_back({misfit->value, misfit->row, nameOf(file)});
                    probes.erase(probes.begin() + i);
                }
            }
        }
    }

    void compareColumns(const m::Table& table, qsizetype file, bool hasRows) {
        if (import_.extension) {
            QStringList names = table.names()->list();
            names.removeIf([&](const QString& name) { return hasRows && headings_.isMadeUp(name); });
            folder_.add(nameOf(file), names, hasRows);
        }
    }

    void tally(const ScanResult& result, qsizetype file) {
        if (const std::optional<Cell>& cell = result.runawayField) {
            proposal_.findings.push_back({Severity::Doubt, Setting::Quotes,
                                          mention({cell->value, cell->row, nameOf(file)}) +
                                              " seems to hold further rows. Its quotes may be part of the values.",
                                          "plain"});
        }
        if (result.error && !seen_.error) {
            seen_.error = Cell{result.error->value, result.error->row, nameOf(file)};
            report(Severity::Doubt, Setting::None,
                   "There is an error, " + mention(*seen_.error) +
                       ". Replace or remove errors before the table is loaded.");
        }
        seen_.rows += result.rows;
        seen_.blankRows += result.blankRows;
        seen_.blanks << result.blanks;
        seen_.errorLeads = seen_.errorLeads || result.errorLeads;
    }

    void applyTyping(const Typing& typing) {
        QStringList nameless;
        for (size_t i = 0; i < columns_.size(); ++i) {
            const Evidence& column = columns_[i];
            const bool madeUp = headings_.isMadeUp(column.column);
            if (madeUp && column.cells.empty() && choices_.tidiesColumns) {
                import_.emptyColumns << column.column;
                import_.checksEmptyColumns = true;
                continue;
            }
            if (madeUp && i > 0 && import_.format == Format::Text) {
                nameless << QString::number(i + 1);
            }
            if (choices_.detectsTypes || column.chosenType) {
                import_.types.push_back(typing.types[i]);
            }
            noteTotals(column, i);
        }
        if (!import_.types.empty()) {
            import_.culture = typing.culture->name();
            for (sources::Replacement replacement : typing.replacements) {
                replacement.columns.removeIf([&](const QString& column) {
                    return std::ranges::count(import_.types, column, &sources::ColumnType::column) == 0;
                });
                if (!replacement.columns.isEmpty()) {
                    import_.replacements.push_back(replacement);
                }
            }
            proposal_.findings.insert(proposal_.findings.end(), typing.findings.begin(), typing.findings.end());
        }
        if (!nameless.isEmpty() && !choices_.delimiter) {
            report(Severity::Doubt, Setting::Delimiter,
                   "Column " + nameless[0] +
                       " has values but no name. The delimiter may occur inside values that are not quoted.");
        }
        if (choices_.dropsBlankRows && findsNumbers() && seen_.blankRows > 0 && !seen_.errorLeads) {
            import_.blanks = QStringList("") + seen_.blanks;
            import_.blanks.removeDuplicates();
            import_.blanks.sort();
        }
    }

    void noteTotals(const Evidence& column, size_t position) {
        static const QRegularExpression total("^\\s*(grand |sub)?totals?:?\\s*$",
                                              QRegularExpression::CaseInsensitiveOption);
        const Cell* last = position < 2 && !column.cells.empty() ? &column.cells.back() : nullptr;
        if (last && last->value.is(m::Kind::Text) && total.match(last->value.text()).hasMatch()) {
            report(Severity::Note, Setting::None,
                   "Row " + counted(last->row) +
                       " looks like a row of totals. It is kept; filter it out if it is one.");
        }
    }

    const SurveyRequest& request_;
    const Choices& choices_;
    Proposal& proposal_;
    sources::Import& import_;
    std::vector<const text::Culture*> cultures_;
    Headings headings_;
    FolderColumns folder_;
    qint64 limit_ = 0;
    std::vector<Evidence> columns_;
    QHash<QString, size_t> positions_;
    ScanResult seen_;
};

} // namespace

void survey(const SurveyRequest& request, Proposal& proposal) {
    Proposal without = proposal;
    Survey first(request, proposal);
    first.run();
    if (!request.choices.tidiesColumns || proposal.import.dropsRepeatedHeaders || !first.repeatsHeader()) {
        return;
    }
    without.import.dropsRepeatedHeaders = true;
    Survey second(request, without);
    second.run();
    if (second.rows() < first.rows() || !second.repeatsHeader()) {
        without.findings.push_back({Severity::Note, Setting::None, "Rows that repeat the header are left out."});
        proposal = without;
    }
}

} // namespace millrace::infer
