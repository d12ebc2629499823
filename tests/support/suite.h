#pragma once

#include <QObject>
#include <QStringList>

#include <memory>
#include <source_location>

namespace millrace::test {

using SuiteFactory = std::unique_ptr<QObject> (*)();

bool addSuite(const char* file, SuiteFactory factory) noexcept;

/// Registers a Qt Test class under its file's name: tests/model/m/parser_test.cpp is the suite "model/m/parser".
template <typename Suite>
bool registerSuite(std::source_location where = std::source_location::current()) noexcept {
    return addSuite(where.file_name(), []() -> std::unique_ptr<QObject> { return std::make_unique<Suite>(); });
}

/// Runs the suite that the first argument names and hands the other arguments to Qt Test. Without one, runs them all.
int runSuites(QStringList arguments);

/// A path in the checkout.
QString sourcePath(const QString& relative);

/// Empty if the file cannot be read.
QByteArray contentsOf(const QString& path);

} // namespace millrace::test
