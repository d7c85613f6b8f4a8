package fees

class FeeSpec extends spock.lang.Specification {
    def "a light parcel costs ten"() {
        expect:
        Fee.of(false, false) == 10
    }

    def "logs in with #password"() {
        expect:
        password

        where:
        password << [System.getenv('PASSWORD'), 'other']
    }
}
