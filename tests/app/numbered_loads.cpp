#include "tests/app/numbered_loads.h"

namespace millrace::test {

constexpr int rowCount = 100'000;

QString numberedLoads(const TestWorkspace& workspace, bool fastCopy) {
    QByteArray text;
    for (int row = 0; row < rowCount; ++row) {
        text += QByteArray::number(row) + ',' + QByteArray::number(qHash(row), 36) + '\n';
    }
    workspace.write("in/a.csv", text);
    workspace.write("Test.Dataflow/millrace.json", fastCopy ? R"({"fastCopyThresholdMb": 0})" : "{}");
    return workspace.dataflow(R"(shared Run = 0 meta [IsParameterQuery = true, Type = type number];
        [Load] shared T = let Files = Table.AddColumn(Folder.Files("in"), "run", each Run, Int64.Type),
            Read = Table.TransformColumns(Files[[run], [Content]], {"Content", Csv.Document})
            in Table.ExpandTableColumn(Read, "Content", {"Column1", "Column2"});)");
}

QString appendingQueries(const TestWorkspace& workspace, int run) {
    QString members = QString("shared Run = %1;").arg(run);
    const QString to = R"([DataDestinations = {[Definition = [Kind = "Reference", QueryName = "To", IsNewTarget = true],
        Settings = [Kind = "Manual", UpdateMethod = [Kind = "Append"]]]}])";
    for (int query = 0; query < 5; ++query) {
        members += to + QString(R"(shared Q%1 = #table({"run"}, {{Run}});)").arg(query);
    }
    members += R"(shared To = Lakehouse.Contents(){0}[Data]{[lakehouseId = "Lake"]}[Data]{[Id = "T"]}?[Data]?;)";
    return workspace.addDataflow(QString::number(run), members.toUtf8());
}

QString wholeLoad(int run) {
    return QString("%1:%2").arg(run).arg(rowCount);
}

} // namespace millrace::test
