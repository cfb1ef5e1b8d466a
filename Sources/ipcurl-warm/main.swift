import Base
import WarmLink

Process.exit(code: FrontEnd().run())
