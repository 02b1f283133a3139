// The first byte sets the size of the chunks and the second which of the first
// eight elements suspend the parser. The rest is the document.
#include <expat.h>
#include <stdint.h>
#include <string.h>

struct Session {
  XML_Parser parser;
  unsigned suspensions;
};

static void start_element(void *data, const char *name,
                          const char **attributes) {
  struct Session *session = data;
  if (session->suspensions & 1)
    XML_StopParser(session->parser, XML_TRUE);
  session->suspensions >>= 1;
}

static void declare_element(void *data, const char *name, XML_Content *model) {
  XML_FreeContentModel(((struct Session *)data)->parser, model);
}

static void ignore_text(void *data, const char *text, int length) {}

// The first requests for room double, so that short documents too see the
// parser move its buffer.
static enum XML_Status feed(XML_Parser parser, const uint8_t *chunk,
                            size_t size, unsigned number, int last) {
  void *room = XML_GetBuffer(parser, size + (number < 4 ? 1024 << number : 0));
  if (!room)
    return XML_STATUS_ERROR;
  memcpy(room, chunk, size);
  return XML_ParseBuffer(parser, size, last);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 2)
    return 0;
  const size_t chunk = (data[0] + 1) * 8;
  XML_Parser parser = XML_ParserCreateNS(NULL, '|');
  struct Session session = {parser, data[1]};
  XML_SetHashSalt(parser, 1);
  XML_SetUserData(parser, &session);
  XML_SetStartElementHandler(parser, start_element);
  XML_SetElementDeclHandler(parser, declare_element);
  XML_SetCharacterDataHandler(parser, ignore_text);
  enum XML_Status status = XML_STATUS_OK;
  for (size_t at = 2; at < size && status == XML_STATUS_OK; at += chunk) {
    const int last = size - at <= chunk;
    status =
        feed(parser, data + at, last ? size - at : chunk, at / chunk, last);
    while (status == XML_STATUS_SUSPENDED)
      status = XML_ResumeParser(parser);
  }
  XML_ParserFree(parser);
  return 0;
}
