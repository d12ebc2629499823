#include "model/edits/query_edits.h"
#include "tests/support/random_values.h"
#include "tests/support/suite.h"
#include "ui/forms/step_form.h"
#include "ui/shell/command_layout.h"

#include <QTest>
#include <QtWidgets>

namespace millrace::ui {
namespace {

using transforms::Transform;
using transforms::Values;

FormContext contextFor(const Values& values) {
    const Dataflow dataflow = emptyDataflow("D.Dataflow").withNewQuery("Q", queryWithSource("1"));
    return {{{dataflow, "Q", "Source", values["input"].toString(), true}, {}}, {}, {}};
}

/// The M that OK writes for a form that opened with `values`, or else why it refuses.
QString throughTheForm(Transform transform, const Values& values) {
    transform.derive = {};
    QString m;
    const FormContext context = contextFor(values);
    StepForm form(
        transform, context, transform.resume(values, context.sample),
        [&](const Values& finished) { m = write(transform, finished).m; }, nullptr);
    form.setAttribute(Qt::WA_DeleteOnClose, false);
    form.accept();
    return m;
}

void listTransforms(const std::vector<MenuEntry>& entries, QStringList& ids) {
    for (const MenuEntry& entry : entries) {
        ids << entry.transform;
        listTransforms(entry.entries, ids);
    }
}

class StepFormTest : public QObject {
    Q_OBJECT

private slots:
    void theControlsGiveBackWhatTheyWereGiven() {
        QRandomGenerator random(7);
        for (const Transform& transform : transforms::catalog()) {
            for (int round = 0; round < 3 && transform.form.isEmpty() && transform.hasForm(); ++round) {
                const transforms::Written written = write(transform, test::randomValues(transform.fields, random));
                QCOMPARE(throughTheForm(transform, written.used), written.m);
            }
        }
    }

    void rowsOutOfViewAreKept() {
        QStringList names;
        for (int number = 0; number < 900; ++number) {
            names << "c" + QString::number(number);
        }
        const Transform& change = transforms::transformNamed("changeType");
        const Values values{{"input", "S"}, {"changes", transforms::rowsFor(names, {{"type", "Date"}})}};
        QCOMPARE(throughTheForm(change, values), write(change, values).m);
    }

    void everyTransformIsOnTheRibbon() {
        QStringList ids;
        listTransforms(ribbonPages(), ids);
        for (const Transform& transform : transforms::catalog()) {
            QVERIFY2(transform.needs == transforms::Needs::Cell || ids.contains(transform.id),
                     qPrintable(transform.id));
            QVERIFY2(QFile::exists(":/icons/" + transform.icon + ".svg"), qPrintable(transform.icon));
        }
    }
};

const bool registered = test::registerSuite<StepFormTest>();

} // namespace
} // namespace millrace::ui

#include "step_form_test.moc"
