#include "ui/queries/search_dialog.h"

#include "model/edits/search.h"
#include "model/wording.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/grid/preview_model.h"
#include "ui/kit/jobs/job.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/row_list.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>
#include <QPushButton>

namespace millrace::ui {
namespace {

/// The first column of a result that is named so, and the first cell that holds the text.
void searchResult(const QString& query, const Preview& result, const QString& text, std::vector<SearchHit>& hits) {
    const auto has = [&text](const QString& own) { return own.contains(text, Qt::CaseInsensitive); };
    if (const auto column = std::ranges::find_if(result.columns, has, &PreviewColumn::name);
        column != result.columns.end()) {
        hits.push_back({query, {}, Dialog::tr("It has the column “%1”").arg(column->name)});
    }
    for (const std::vector<PreviewCell>& row : result.rows) {
        const auto cell = std::ranges::find_if(
            row, [&](const PreviewCell& each) { return !each.literal.isEmpty() && has(each.text); });
        if (cell != row.end()) {
            hits.push_back({query,
                            {},
                            Dialog::tr("Row %1 of “%2” is %3")
                                .arg(countText(&row - result.rows.data() + 1), result.columns[cell - row.begin()].name,
                                     shownText(*cell))});
            return;
        }
    }
}

class SearchDialog : public Dialog {
public:
    SearchDialog(Document& document, SharedPreviewer previewer, QWidget* parent)
        : Dialog(tr("Search all queries"), parent), dataflow_(document.dataflow()), previewer_(std::move(previewer)) {
        text_->setAccessibleName(tr("Search for"));
        text_->setPlaceholderText(tr("A column, a value or a function"));
        setLook(list_, "boxed");
        okButton()->setText(tr("Go there"));
        body()->setSpacing(gap);
        body()->addWidget(text_);
        body()->addWidget(inResults_);
        body()->addWidget(list_, 1);
        addToFooter(count_);
        resize(96 * gap, 72 * gap);
        text_->setFocus();
        connect(text_, &QLineEdit::textChanged, this, &SearchDialog::showHits);
        connect(inResults_, &QCheckBox::toggled, this, &SearchDialog::readResults);
        connect(list_, &RowList::doubleClicked, this, &Dialog::accept);
        connect(&job_, &Job::failed, this, [this] { takeResult(nullptr); });
        onAccept([this, &document] {
            const SearchHit& hit = hits_.at(std::max(0, list_->currentIndex().row()));
            document.select({hit.query, hit.step});
        });
        for (const Query& query : dataflow_.queries()) {
            unread_ << (query.role == Query::Role::Data ? QStringList(query.name) : QStringList());
        }
        showHits();
    }

private:
    /// One query after another, so that hits come as they are found.
    void readResults() {
        constexpr int mostCells = 20'000;
        job_.cancel();
        if (inResults_->isChecked() && !unread_.isEmpty()) {
            job_.start(
                [previewer = previewer_, subject = QueryStep{dataflow_, unread_.front()}](const std::stop_token& stop) {
                    return share(previewer.get().preview(subject, profiledRows, stop, mostCells));
                },
                [this](const SharedPreview& result) { takeResult(result); });
        }
        showHits();
    }

    void takeResult(const SharedPreview& result) {
        results_.emplace_back(unread_.takeFirst(), result);
        readResults();
    }

    void showHits() {
        const QString text = text_->text();
        const bool looksAtResults = inResults_->isChecked();
        hits_ = searchQueries(dataflow_, text);
        int failed = 0;
        for (const auto& [query, result] : results_) {
            failed += result ? 0 : 1;
            if (result && looksAtResults && !text.isEmpty()) {
                searchResult(query, *result, text, hits_);
            }
        }
        std::vector<Row> rows;
        for (const SearchHit& hit : hits_) {
            rows.push_back({.key = QString::number(rows.size()),
                            .glyph = {hit.step.isEmpty() ? "table-2" : "square-function"},
                            .text = hit.step.isEmpty() ? hit.query : hit.query + " › " + hit.step,
                            .detail = hit.excerpt,
                            .hint = hit.excerpt});
        }
        const int current = std::max(0, list_->currentIndex().row());
        list_->setRows(std::move(rows));
        list_->setCurrentKey(QString::number(current < std::ssize(hits_) ? current : 0));
        okButton()->setEnabled(!hits_.empty());
        count_->setText((text.isEmpty() ? QString() : countText(std::ssize(hits_), "hit", "hits") + ". ") +
                        (!looksAtResults      ? QString()
                         : !unread_.isEmpty() ? tr("Reading “%1”…").arg(unread_.front())
                         : failed > 0         ? tr("%1 could not be read.").arg(countText(failed, "query", "queries"))
                                              : QString()));
    }

    const Dataflow dataflow_;
    SharedPreviewer previewer_;
    QLineEdit* text_ = new QLineEdit;
    QCheckBox* inResults_ = new QCheckBox(tr("Also in the columns and first rows of each result"));
    RowList* list_ = new RowList(tr("Hits"));
    QLabel* count_ = plainLabel({}, "muted");
    std::vector<SearchHit> hits_;
    QStringList unread_;
    std::vector<std::pair<QString, SharedPreview>> results_; ///< Null for a query that fails.
    Job job_;
};

} // namespace

void openSearchDialog(Document& document, const SharedPreviewer& previewer, QWidget* parent) {
    (new SearchDialog(document, previewer, parent))->open();
}

} // namespace millrace::ui
