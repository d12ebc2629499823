#include "runtime/load/history/sealed_parameters.h"

#include <QJsonDocument>
#include <QStandardPaths>
#include <QTemporaryFile>

#include <openssl/evp.h>
#include <openssl/rand.h>

namespace millrace::history {
namespace {

// For AES-256-GCM. What is sealed is the nonce, the tag and then the encrypted text.
constexpr int keyBytes = 32;
constexpr int nonceBytes = 12;
constexpr int tagBytes = 16;

uchar* bytesOf(QByteArray& array) {
    return reinterpret_cast<uchar*>(array.data());
}

QByteArray randomBytes(int count) {
    QByteArray bytes(count, 0);
    return RAND_bytes(bytesOf(bytes), count) == 1 ? bytes : QByteArray();
}

QString keyFile() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/millrace/history.key";
}

QByteArray readKey() {
    QFile file(keyFile());
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// A temporary file is the user's alone, and its renaming fails if another process has been first.
void createKey() {
    QDir().mkpath(QFileInfo(keyFile()).path());
    QTemporaryFile draft(keyFile());
    if (draft.open() && draft.write(randomBytes(keyBytes)) == keyBytes && draft.flush()) {
        draft.setAutoRemove(!draft.rename(keyFile()));
    }
}

/// Works in place. It fills the tag when it encrypts, and checks it when it decrypts.
bool applyCipher(bool encrypts, QByteArray nonce, QByteArray& tag, QByteArray& text) {
    QByteArray key = readKey();
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free);
    EVP_CIPHER_CTX* cipher = owner.get();
    int length = 0;
    return key.size() == keyBytes && nonce.size() == nonceBytes &&
           EVP_CipherInit_ex(cipher, EVP_aes_256_gcm(), nullptr, bytesOf(key), bytesOf(nonce), int(encrypts)) == 1 &&
           EVP_CipherUpdate(cipher, bytesOf(text), &length, bytesOf(text), int(text.size())) == 1 &&
           (encrypts || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, tagBytes, tag.data()) == 1) &&
           EVP_CipherFinal_ex(cipher, bytesOf(text) + length, &length) == 1 &&
           (!encrypts || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, tagBytes, tag.data()) == 1);
}

} // namespace

QByteArray seal(const Parameters& parameters) {
    if (parameters.empty()) {
        return {};
    }
    if (!QFile::exists(keyFile())) {
        createKey();
    }
    QJsonArray pairs;
    for (const auto& [name, value] : parameters) {
        pairs.append(QJsonArray{name, value});
    }
    QByteArray text = QJsonDocument(pairs).toJson(QJsonDocument::Compact);
    const QByteArray nonce = randomBytes(nonceBytes);
    QByteArray tag(tagBytes, 0);
    return applyCipher(true, nonce, tag, text) ? nonce + tag + text : QByteArray();
}

Parameters unseal(const QByteArray& sealed) {
    QByteArray tag = sealed.mid(nonceBytes, tagBytes);
    QByteArray text = sealed.mid(nonceBytes + tagBytes);
    Parameters parameters;
    if (!text.isEmpty() && applyCipher(false, sealed.left(nonceBytes), tag, text)) {
        for (const QJsonValue pair : QJsonDocument::fromJson(text).array()) {
            parameters.emplace_back(pair[0].toString(), pair[1].toString());
        }
    }
    return parameters;
}

} // namespace millrace::history
