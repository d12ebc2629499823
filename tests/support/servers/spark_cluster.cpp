#include "tests/support/servers/spark_cluster.h"

#include "tests/support/program.h"
#include "tests/support/servers/object_server.h"
#include "tests/support/suite.h"

#include <QCoreApplication>
#include <QJsonObject>
#include <QThread>

#include <csignal>

namespace millrace::test {

/// One that is running already in MILLRACE_CLUSTER_FOLDER is used, and left running.
SparkCluster::SparkCluster() : folder_(qEnvironmentVariable("MILLRACE_CLUSTER_FOLDER", own_.path())) {
    start();
}

SparkCluster::~SparkCluster() {
    if (folder_ == own_.path()) {
        script("stop");
    }
}

bool SparkCluster::isInstalled() {
    return qEnvironmentVariableIsSet("MILLRACE_REQUIRE_INTEROP") || qEnvironmentVariableIsSet("MILLRACE_SPARK_PYTHON");
}

QString SparkCluster::script(const QString& verb) const {
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    variables.insert("MILLRACE_CLUSTER_FOLDER", folder_);
    variables.insert("MILLRACE_CLUSTER_OWNER", QString::number(QCoreApplication::applicationPid()));
    QProcess process;
    process.setProcessEnvironment(variables);
    process.start(sourcePath("installer/cluster"), {verb});
    const Finished done = finish(process);
    return done.status == 0 ? done.output.trimmed().section('\n', -1) : done.errors + contentsOf(folder_ + "/livy.log");
}

void SparkCluster::start() {
    url_ = script("start");
    if (!url_.startsWith("http://127.0.0.1:")) {
        throw std::runtime_error(url_.toStdString());
    }
}

void SparkCluster::kill(const QString& name) const {
    if (const int process = contentsOf(folder_ + '/' + name + ".pid").toInt(); process > 1) {
        ::kill(name == "driver" ? process : -process, SIGKILL);
    }
}

QString SparkCluster::python(const QString& code) const {
    const auto ask = [this](const QByteArray& method, const QString& path, const QJsonObject& body = {}) {
        return QJsonDocument::fromJson(httpCall(method, url_ + path, QJsonDocument(body).toJson()).body);
    };
    const QString session =
        "/sessions/" + QString::number(ask("POST", "/sessions", {{"kind", "pyspark"}})["id"].toInt());
    QJsonDocument statement = ask("POST", session + "/statements", {{"code", code}});
    for (; statement["state"] == "waiting" || statement["state"] == "running";
         statement = ask("GET", session + "/statements/0")) {
        QThread::msleep(20);
    }
    ask("DELETE", session);
    const QJsonValue output = std::as_const(statement)["output"];
    if (output["status"] != "ok") {
        throw std::runtime_error("Spark failed: " + output["evalue"].toString().toStdString());
    }
    return output["data"]["text/plain"].toString();
}

} // namespace millrace::test
