#include "ui/sources/import/folder_pane.h"

#include "model/wording.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/row_list.h"
#include "ui/sources/common/sample_view.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>
#include <QRegularExpression>

namespace millrace::ui {

FolderPane::FolderPane(SharedPreviewer previewer, Dataflow dataflow, const sources::FileChoice& files)
    : previewer_(std::move(previewer)), dataflow_(std::move(dataflow)), nameHas_(new QLineEdit(files.nameHas)),
      nameLacks_(new QLineEdit(files.nameLacks)), setsAside_(new QCheckBox(tr("Set bad files aside"))),
      list_(new RowList(tr("Files to combine"))), count_(plainLabel({}, "muted")) {
    setFixedWidth(34 * gap);
    setLook(list_, "boxed");
    setsAside_->setChecked(files.setsBadAside);
    setsAside_->setToolTip(
        tr("A refresh goes on without a file that cannot be read, and names it. Each file is then read twice."));
    QBoxLayout* names = row(nullptr);
    names->addWidget(captioned(tr("Name has"), nameHas_));
    names->addWidget(captioned(tr("Name lacks"), nameLacks_));
    QBoxLayout* foot = row(nullptr);
    foot->addWidget(setsAside_, 1);
    foot->addWidget(count_);
    QBoxLayout* layout = column(this, 0, gap);
    layout->addLayout(names);
    layout->addWidget(list_, 1);
    layout->addLayout(foot);

    typingPause_.setSingleShot(true);
    typingPause_.setInterval(250);
    for (const QLineEdit* field : {nameHas_, nameLacks_}) {
        connect(field, &QLineEdit::textEdited, &typingPause_, qOverload<>(&QTimer::start));
    }
    connect(&typingPause_, &QTimer::timeout, this, &FolderPane::changed);
    connect(setsAside_, &QCheckBox::toggled, this, &FolderPane::changed);
    connect(setsAside_, &QCheckBox::toggled, this, &FolderPane::showFiles);
    connect(list_, &RowList::chosen, this,
            [this](const QString& key) { emit sampleChosen(states_.rows.at(key.toInt()).front().text); });
    connect(&job_, &Job::slow, this, [this] { count_->setText(tr("Reading…")); });
    connect(&job_, &Job::failed, this, &FolderPane::clear);
}

sources::FileChoice FolderPane::files() const {
    return {nameHas_->text(), nameLacks_->text(), setsAside_->isChecked()};
}

void FolderPane::setBadAside() {
    setsAside_->setChecked(true);
}

void FolderPane::load(const sources::Import& import, const QString& sample) {
    constexpr int mostFiles = 5000;
    sample_ = sample;
    showFiles();
    if (const QString probe = sources::fileStatesProbe(import); std::exchange(probe_, probe) != probe) {
        job_.start(
            [previewer = previewer_, dataflow = dataflow_, probe](const std::stop_token& stop) {
                return previewer.get().preview(draftQuery(dataflow, probe), mostFiles, stop);
            },
            [this](Preview states) {
                states_ = std::move(states);
                showFiles();
            });
    }
}

void FolderPane::clear() {
    job_.cancel();
    probe_.clear();
    states_ = {};
    showFiles();
}

void FolderPane::showFiles() {
    std::vector<Row> rows;
    int bad = 0;
    QString current;
    for (const std::vector<PreviewCell>& state : states_.rows) {
        const auto& [name, count, problem] = std::tie(state[0], state[1], state[2]);
        Row entry{.key = QString::number(rows.size()),
                  .glyph = {"circle-check", Tone::Success},
                  .text = name.text,
                  .detail = countText(count.text.toLongLong(), "row", "rows"),
                  .hint = tr("Click to take it as the sample.")};
        if (problem.kind != PreviewCell::Kind::Null) {
            ++bad;
            entry.glyph =
                setsAside_->isChecked() ? Glyph{"circle-minus", Tone::Warning} : Glyph{"circle-alert", Tone::Danger};
            const QRegularExpression path("'[^']*" + QRegularExpression::escape(name.text) + '\'');
            entry.detail = (setsAside_->isChecked() ? tr("Set aside. ") : QString()) +
                           problem.text.simplified().replace(path, tr("It"));
            entry.hint = problem.text;
        }
        if (name.text == sample_ && current.isEmpty()) {
            entry.trailing = tr("sample");
            current = entry.key;
        }
        rows.push_back(entry);
    }
    count_->setText(countText(std::ssize(rows), "file", "files") + (states_.hasMore ? "+" : "") +
                    (bad > 0 ? tr(", %1 bad").arg(bad) : QString()));
    list_->setRows(std::move(rows));
    list_->setCurrentKey(current);
}

} // namespace millrace::ui
