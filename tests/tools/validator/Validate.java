import java.io.File;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/** Validates a file against the DTD in JaCoCo's report jar, which must be on the class path. */
public final class Validate extends DefaultHandler {
    public static void main(String[] arguments) throws Exception {
        DocumentBuilderFactory factory = DocumentBuilderFactory.newInstance();
        factory.setValidating(true);
        DocumentBuilder builder = factory.newDocumentBuilder();
        builder.setEntityResolver(new Validate());
        builder.setErrorHandler(new Validate());
        builder.parse(new File(arguments[0]));
    }

    @Override
    public InputSource resolveEntity(String publicId, String systemId) throws SAXException {
        if (!"-//JACOCO//DTD Report 1.1//EN".equals(publicId)) {
            throw new SAXException("unknown DTD: " + publicId);
        }
        return new InputSource(ClassLoader.getSystemResource("org/jacoco/report/xml/report.dtd").toString());
    }

    @Override
    public void error(SAXParseException problem) throws SAXException {
        throw problem;
    }
}
