#include "tests/runtime/support/evaluation.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>
#include <QTest>

namespace millrace {
namespace {

/// Evaluates M in which `file` is a file of these bytes, followed by zeros up to `size`.
QString withFile(const QByteArray& bytes, const QString& expression, qint64 size = 0) {
    const QTemporaryDir folder;
    QFile file(folder.filePath("f"));
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) < 0 || !file.resize(std::max(size, file.pos()))) {
        return file.errorString();
    }
    file.close();
    return test::evaluate("let file = File.Contents(\"f\") in " + expression, m::Folding::Never, folder.path());
}

/// What the text cases cannot show: formats over files, and over data longer than one buffer.
class FormatsTest : public QObject {
    Q_OBJECT

private slots:
    void readsOnlyWhatIsAskedOfAHugeFile() {
        const QString parts = "{Lines.FromBinary(file){1}, Binary.Range(file, 6e10, 1), BinaryFormat.Byte(file)}";
        QCOMPARE(withFile("a\nb\n", parts, qint64(1) << 36), "{\"b\", #binary(\"AA==\"), 97}");
    }

    // Five bytes a line, so that the ends of buffers fall at every place in one.
    void joinsCharactersAndLineBreaksAcrossBuffers() {
        QCOMPARE(withFile(QByteArray("€\r\n").repeated(100'000),
                          "Lines.ToBinary(Lines.FromBinary(file), \"#(cr,lf)\") = file"),
                 "true");
    }

    void compressesAcrossBuffers() {
        QByteArray bytes;
        for (qint64 number = 0; number < 100'000; ++number) {
            bytes += QByteArray::number(number * number * number);
        }
        QCOMPARE(withFile(bytes, "Binary.Decompress(Binary.Compress(file, Compression.GZip), Compression.GZip) = file"),
                 "true");
    }

    void refusesToDecompressPastTheLimit() {
        const QString copies = QString("member, ").repeated(1024) + "member";
        const QString result =
            withFile({},
                     "let member = Binary.Compress(file, Compression.GZip) in Binary.Length(Binary.Decompress("
                     "Binary.Combine({" +
                         copies + "}), Compression.GZip))",
                     1 << 20);
        QVERIFY2(result.contains("more than 1 GiB"), qPrintable(result));
    }
};

const bool registered = test::registerSuite<FormatsTest>();

} // namespace
} // namespace millrace

#include "formats_test.moc"
