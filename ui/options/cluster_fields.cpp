#include "ui/options/cluster_fields.h"

#include "model/dataflow/settings.h"
#include "runtime/connectors/connections/credentials.h"
#include "runtime/load/cluster/session.h"
#include "ui/kit/dialogs/credential_form.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/run_on_box.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QUrl>

namespace millrace::ui {
namespace {

QPushButton* button(const QString& text, QWidget* owner, const std::function<void()>& press) {
    auto* made = new QPushButton(text);
    made->setAutoDefault(false);
    QObject::connect(made, &QPushButton::clicked, owner, press);
    return made;
}

} // namespace

ClusterFields::ClusterFields(const Dataflow& dataflow)
    : place_(new QComboBox), required_(new QCheckBox(tr("Require cluster"))),
      url_(new QLineEdit(dataflow.settings().cluster().url)),
      program_(new QLineEdit(dataflow.settings().cluster().program)), verdict_(wrappedLabel({}, "muted")),
      details_(addressFields()) {
    for (const Query& query : dataflow.queries()) {
        if (query.role == Query::Role::Data) {
            queries_.emplace_back(query.name, query.runOn);
        }
    }
    place_->setAccessibleName(tr("Run on"));
    place_->addItems({tr("This machine"), tr("A Spark cluster")});
    place_->setCurrentIndex(dataflow.settings().runOn() == RunOn::Machine ? 0 : 1);
    required_->setChecked(dataflow.settings().runOn() == RunOn::OnlyCluster);
    required_->setToolTip(tr("A query that the cluster cannot run then fails, and does not run on this machine."));

    QBoxLayout* choice = row(nullptr);
    choice->addWidget(plainLabel(tr("Run on")));
    choice->addWidget(place_);
    choice->addSpacing(gap);
    choice->addWidget(required_);
    choice->addStretch();
    choice->addWidget(button(tr("For each query…"), this, [this] { askForQueries(); }));
    QBoxLayout* layout = column(this, 0, gap);
    layout->addLayout(choice);
    layout->addWidget(details_);

    connect(place_, &QComboBox::currentIndexChanged, this, &ClusterFields::follow);
    connect(url_, &QLineEdit::textChanged, this, [this] {
        job_.cancel();
        say({}, false);
    });
    connect(&job_, &Job::failed, this,
            [this](const Failure& failure) { say(failure.toString().remove(connections::signInAdvice), true); });
    follow();
}

QWidget* ClusterFields::addressFields() {
    url_->setPlaceholderText("http://127.0.0.1:8998");
    program_->setPlaceholderText(tr("The same path as here"));
    program_->setToolTip(
        tr("The path of millrace on the workers, or the address of its tarball, which Spark then brings to them."));
    verdict_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* fields = new QWidget;
    QBoxLayout* places = row(nullptr);
    places->addWidget(captioned(tr("Livy address"), url_), 3);
    places->addWidget(captioned(tr("Millrace on the workers"), program_), 2);
    QBoxLayout* trying = row(nullptr);
    trying->addWidget(button(tr("Test connection"), this, [this] { test(); }), 0, Qt::AlignTop);
    trying->addWidget(button(tr("Sign in…"), this, [this] { askForCredential(); }), 0, Qt::AlignTop);
    trying->addWidget(verdict_, 1);
    QBoxLayout* layout = column(fields, 0, gap);
    layout->setContentsMargins(3 * gap, 0, 0, 0);
    layout->addLayout(places);
    layout->addLayout(trying);
    return fields;
}

void ClusterFields::follow() {
    const auto usesCluster = [](const auto& query) { return query.second > RunOn::Machine; };
    required_->setVisible(place_->currentIndex() == 1);
    details_->setVisible(place_->currentIndex() == 1 || std::ranges::any_of(queries_, usesCluster));
}

void ClusterFields::say(const QString& text, bool isProblem) {
    verdict_->setText(text);
    setLook(verdict_, isProblem ? "error" : "muted");
}

Cluster ClusterFields::cluster() const {
    return {url_->text().trimmed(), program_->text().trimmed()};
}

bool ClusterFields::checkAddress() {
    try {
        if (!details_->isHidden()) {
            DataSource::web(QUrl(cluster().url));
        }
        return true;
    } catch (const Failure& failure) {
        say(failure.message(), true);
        return false;
    }
}

void ClusterFields::test() {
    if (!checkAddress()) {
        return;
    }
    say(tr("Starting a session, which can take minutes…"), false);
    job_.start([named = cluster()](const std::stop_token& stop) { return cluster::Session(named).describe(stop); },
               [this](const QString& found) { say(found, false); });
}

void ClusterFields::askForCredential() {
    if (!checkAddress()) {
        return;
    }
    const DataSource source = DataSource::web(QUrl(cluster().url));
    auto* dialog = new Dialog(tr("Sign in to the cluster"), this);
    auto* form = new CredentialForm(source.kind(), [source] { return DataSource(source); }, QBoxLayout::TopToBottom);
    dialog->setDescription(source.name);
    dialog->body()->addWidget(form);
    dialog->layout()->setSizeConstraint(QLayout::SetFixedSize);
    form->setMinimumWidth(56 * gap);
    form->askForSecret();
    dialog->onAccept([form] { form->keep(); });
    dialog->open();
}

void ClusterFields::askForQueries() {
    auto* dialog = new Dialog(tr("Where each query runs"), this);
    auto* surface = new QWidget;
    setLook(surface, "surface");
    QBoxLayout* rows = column(surface, 0, gap);
    std::vector<RunOnBox*> boxes;
    for (const auto& [name, place] : queries_) {
        RunOnBox* box = boxes.emplace_back(new RunOnBox);
        box->setAccessibleName(name);
        box->setRunOn(place);
        auto* label = new ElidedLabel;
        label->setText(name);
        QBoxLayout* line = row(nullptr);
        line->addWidget(label, 1);
        line->addWidget(box);
        rows->addLayout(line);
    }
    rows->addStretch();
    auto* scroll = new QScrollArea;
    scroll->setFrameShape(QFrame::NoFrame);
    scroll->setWidgetResizable(true);
    scroll->setWidget(surface);
    dialog->body()->addWidget(scroll, 1);
    dialog->resize(60 * gap, std::min(20 + (5 * int(boxes.size())), 70) * gap);
    dialog->onAccept([this, boxes] {
        for (size_t i = 0; i < boxes.size(); ++i) {
            queries_[i].second = boxes[i]->runOn();
        }
        follow();
    });
    dialog->open();
}

Settings ClusterFields::appliedTo(Settings settings) const {
    for (const auto& [name, place] : queries_) {
        settings = settings.withRunOn(name, place);
    }
    const RunOn place = place_->currentIndex() == 0 ? RunOn::Machine
                        : required_->isChecked()    ? RunOn::OnlyCluster
                                                    : RunOn::Cluster;
    return settings.withRunOn(place, details_->isHidden() ? settings.cluster() : cluster());
}

} // namespace millrace::ui
